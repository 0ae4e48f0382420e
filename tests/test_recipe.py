import csv
import io
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from yeanay.cases import parse_case, read_cases
from yeanay.errors import InputError
from yeanay.recipes.case_maker import make_cases
from yeanay.recipes.recipe import Recipe, Scale, Task, read_recipe

ROOT = Path(__file__).parent.parent
TEAMS = ["billing"] * 60 + ["sales"] * 30 + ["legal"] * 30
ROWS = [
    {"Body": f"{team} message {i}", "Team": team, "Stars": i % 5 + 1, "Shop": f"shop{i % 3}", "Id": f"ref{i}"}
    for i, team in enumerate(TEAMS)
]
TASK = {"table": "t.csv", "state": ["Body"], "label": "Team"}


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture
def make(tmp_path):
    def make(table=None, seed=0, **task):
        (tmp_path / "t.csv").write_text(table or as_csv(ROWS))
        recipe = Recipe(name="shop", seed=seed, tasks={"team": TASK | task})
        ((_, cases, fates),) = make_cases(recipe, tmp_path)
        return cases, fates

    return make


def asked(cases):
    """Each question with its label and the words of its state."""
    for case in cases:
        body = case["state"] if isinstance(case["state"], str) else case["state"]["Body"]
        for name, question in case["questions"].items():
            yield body.split(), question, case["labels"][name]


def test_choices_stay_right_with_opaque_keys_and_none_of_these(make):
    cases, _ = make(choice=["Which team?"], opaque=0.5, none=0.5)
    seen = set()
    for (team, *_), question, label in asked(cases):
        meaning = {key: text or key for key, text in question["criteria"].items()}
        offered = team in meaning.values()
        assert meaning[label] == team if offered else meaning[label] not in TEAMS
        seen.add((offered, meaning[label] == label, any(text not in TEAMS for text in meaning.values())))
    assert len(seen) == 6  # plain and opaque keys; "none" absent, present and wrong, present and right


def test_a_scale_of_bare_numbers_labels_each_row_with_its_own(make):
    cases, _ = make(label="Stars", range=[1, 5], score=[{"ask": "How good?", "levels": ["1", "2", "3", "4", "5"]}])
    for case, ((*_, number), _, _) in zip(cases, asked(cases), strict=True):
        assert parse_case(case).labels == (int(number) % 5,)


def test_descriptions_are_on_for_some_questions_only(make):
    cases, _ = make(choice=["Which?"], descriptions={"sales": "new orders"}, opaque=0, none=0)
    assert {question["criteria"]["sales"] for _, question, _ in asked(cases)} == {None, "new orders"}


def test_nouls_about_one_label_are_right_and_even(make):
    cases, _ = make(noul=["is {label}"], negated=["not {label}"], balance=False)
    answers = Counter()
    for (team, *_), question, label in asked(cases):
        form, named = question["instructions"].split()
        assert label == ((named == team) == (form == "is"))
        answers[form, label] += 1
    assert len(answers) == 4
    assert min(answers.values()) >= 15


def test_a_positive_label_with_merged_labels_is_balanced(make):
    labels = {"sales": "sales", "billing": "rest", "legal": "rest"}
    cases, _ = make(labels=labels, positive="sales", noul=["Sales?"])
    assert all(label == (words[0] == "sales") for words, _, label in asked(cases))
    assert Counter(label for _, _, label in asked(cases)) == {True: 30, False: 30}


def test_scores_follow_their_scale(make):
    scales = [{"ask": "up", "levels": list("abcde")}, {"ask": "down", "levels": list("abc"), "reverse": True}]
    cases, _ = make(label="Stars", range=(1, 5), score=scales)
    expected = {"up": [0, 1, 2, 3, 4], "down": [2, 2, 1, 0, 0]}
    assert len(cases) == len(ROWS)
    for words, question, label in asked(cases):
        assert label == expected[question["instructions"]][int(words[-1]) % 5]


@given(st.integers(2, 11), st.floats(-3, 7), st.floats(-3, 7))
def test_a_higher_rating_never_gets_a_lower_level(count, first, second):
    scale = Scale(ask="?", levels=["level"] * count)
    task = Task(**TASK, range=(-3, 7), score=[scale])
    levels = [task.level_of({"Team": rating}, scale) for rating in (-3, *sorted((first, second)), 7)]
    assert levels == sorted(levels)
    assert (levels[0], levels[-1]) == (0, count - 1)


def test_distractors_come_from_the_rows_group(make):
    cases, _ = make(label="Id", group="Shop", choice=["Which?"], options=4, opaque=0, none=0)
    for words, question, label in asked(cases):
        assert label == f"ref{words[-1]}"
        assert 3 <= len(question["criteria"]) <= 4
        assert {int(key[3:]) % 3 for key in question["criteria"]} == {int(words[-1]) % 3}


def test_rows_with_one_state_share_cases(make):
    cases, _ = make(state=["Shop"], choice=["Who has {Id}?"], balance=False)
    assert [len(case["questions"]) for case in cases] == [8] * 15
    assert len({q["instructions"] for case in cases for q in case["questions"].values()}) == len(ROWS)


def test_several_columns_become_json_or_lines_and_stay_text(make):
    rows = [row | {"Id": "{label} " + row["Id"]} for row in ROWS]
    cases, _ = make(as_csv(rows), state=["Body", "Shop"], choice=["{Id}"])
    assert {type(case["state"]) for case in cases} == {str, dict}
    assert all(case["questions"]["q0"]["instructions"].startswith("{label} ref") for case in cases)


def test_every_row_is_accounted_for(make):
    odd = [{"Body": "x" * 99}, {"Body": ""}, {"Team": ""}, {}, {"Body": ROWS[1]["Body"], "Team": "legal"}]
    rows = ROWS + [ROWS[0] | change for change in odd] + [ROWS[0] | {"Shop": "closed"}]
    where = {"Shop": ["shop0", "shop1", "shop2"]}
    cases, fates = make(as_csv(rows), choice=["?"], max_characters=50, cap=30, where=where)
    assert Counter(words[0] for words, _, _ in asked(cases)) == {"billing": 10, "sales": 10, "legal": 10}
    assert +fates == {
        "used": 30,
        "left by the balance or the cap": 89,
        "with conflicting labels": 2,
        **dict.fromkeys(["too long", "empty", "without a label", "repeated", "filtered out"], 1),
    }


def test_only_the_seed_changes_the_cases(make):
    untidy = "Export of 2 March\n\n" + as_csv(ROWS, ";").replace("Body;Team", "BODY;team") + ";;;;\n"
    cases, _ = make(choice=["?"])
    assert make(untidy, choice=["?"])[0] == cases
    assert make(choice=["?"], seed=1)[0] != cases


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"choice": ["?"], "optoins": 3}, "tasks.team: unknown field 'optoins'; did you mean 'options'"),
        ({}, "at least one wording"),
        ({"noul": ["Urgent?"]}, "or positive"),
        ({"choice": ["Is it {label}?"]}, "belong only in noul"),
        ({"score": [{"ask": "?", "levels": ["a", "b"]}]}, "needs range"),
        ({"score": [{"ask": "?", "levels": ["a", "b"]}], "range": [1, 4], "label": "Stars"}, "rating '5' is not"),
        ({"choice": ["{Subject}"]}, "no column 'Subject'"),
        ({"choice": ["Is it {team}?"]}, "gives the answer away"),
        ({"noul": ["?"], "positive": "Sales"}, "'Sales' is not one of the labels"),
        ({"choice": ["?"], "where": {"Team": ["legal"]}}, "two different labels"),
        ({"choice": ["?"], "labels": {"sales": "a", "legal": "A"}}, "only in letter case"),
        ({"choice": ["?"], "table": "absent.csv"}, "there is no file"),
    ],
)
def test_a_faulty_recipe_names_the_cause(tmp_path, task, message):
    (tmp_path / "t.csv").write_text(as_csv(ROWS))
    (tmp_path / "r.yaml").write_text(yaml.safe_dump({"name": "shop", "tasks": {"team": TASK | task}}))
    with pytest.raises(InputError, match=message):
        list(make_cases(read_recipe(tmp_path / "r.yaml"), tmp_path))


def test_yaml_leaves_labels_as_typed(tmp_path):
    task = "{table: t.csv, state: [a], label: b, labels: {no: 01, 1.10: null}, choice: [yes]}"
    (tmp_path / "r.yaml").write_text(f"name: n\ntasks: {{t: {task}}}")
    assert read_recipe(tmp_path / "r.yaml").tasks["t"].labels == {"no": "01", "1.10": "null"}


def test_the_command_writes_cases_but_never_over_a_table(tmp_path, run_cli):
    recipe, out, table = tmp_path / "shop.yaml", tmp_path / "shop.jsonl.xz", tmp_path / TASK["table"]
    recipe.write_text(yaml.safe_dump({"name": "shop", "tasks": {"team": TASK | {"choice": ["Which team?"]}}}))
    table.write_text(as_csv(ROWS))
    assert "shop/team: 90 cases" in run_cli("cases", recipe, "--data", tmp_path, "--out", out).stderr
    assert {case.task for case in read_cases(out)} == {"shop/team"}
    assert "overwrite" in run_cli("cases", recipe, "--out", table, expect=2).stderr


def test_our_recipes_are_valid_and_credited():
    sources = (ROOT / "training/SOURCES.md").read_text("utf-8")
    recipes = {path: read_recipe(path) for path in (ROOT / "training/recipes").rglob("*.yaml")}
    assert len({recipe.name for recipe in recipes.values()}) == len(recipes) > 0
    for path, recipe in recipes.items():
        assert all([recipe.source, recipe.authors, recipe.licence, recipe.preparation]), path
        assert f"`{path.stem}`" in sources


def test_a_key_given_twice_is_refused(tmp_path):
    (tmp_path / "r.yaml").write_text("name: a\n" + yaml.safe_dump({"name": "b", "tasks": {"team": TASK}}))
    with pytest.raises(InputError, match="twice"):
        read_recipe(tmp_path / "r.yaml")

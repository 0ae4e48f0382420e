"""The library's evaluator, made to count its steps, to name what fails, and to ask for answers as it needs them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from celpy.celtypes import BoolType
from celpy.evaluation import Activation, CELEvalError, Evaluator

from yeanay.errors import InputError, quote
from yeanay.questions import Question, Score
from yeanay.questions import Tags as TagsQuestion
from yeanay.rules.budget import CHARACTERS_A_STEP, spend
from yeanay.rules.functions import FUNCTIONS, equal
from yeanay.rules.syntax import Tree
from yeanay.rules.values import Label, Level, MissingFieldError, Tags, WrongValueError, read_as

Part = tuple[str, int]  # a question's name, and which of its parts: tags have one a tag
Case = dict[Part, int]  # an option for each part that a result depends on


class Fault(CELEvalError):
    """As in CEL, a fault is a value, and counts only if the result depends on it."""

    def __init__(self, source: str = "state", cause: object = "there is none") -> None:
        super().__init__()
        self.source, self.cause = source, cause

    def __str__(self) -> str:
        return f"cannot compute {quote(self.source)}: {self.cause}"


class NoState(Fault):
    """Stands for the state while a rule is checked without one."""


def _first_fault(values: Any) -> Fault | None:
    faults = [value for value in values if isinstance(value, Fault)]
    return next((fault for fault in faults if not isinstance(fault, NoState)), faults[0] if faults else None)


def _passing_faults(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*values: Any) -> Any:
        try:
            result = _first_fault(values) or function(*values)
        except ArithmeticError:
            raise WrongValueError("it divides by zero, or the result is out of range") from None
        except (AssertionError, OSError):  # the library's, for a zone that is no file or is given with a duration
            raise WrongValueError("the time zone does not fit") from None
        except LookupError:
            raise WrongValueError("there is no such item") from None
        return BoolType(result) if isinstance(result, bool) else result

    return run


_FUNCTIONS = {name: _passing_faults(function) for name, function in FUNCTIONS.items()}


def option_value(question: Question, index: int) -> Any:
    """What `answers.NAME` is for one option or tag."""
    if isinstance(question, Score):
        level = Level(question.option_names[index])
        level.scale, level.number = question.option_names, question.numbers[index] if question.numbers else None
        return level
    return BoolType(index) if question.answer_type == "noul" else Label(question.keys[index])


@dataclass
class Trial:
    """One evaluation. An answer that its case does not fix is taken to be the first option, and added to the case."""

    questions: Mapping[str, Question]
    trees: Mapping[str, Tree]
    activation: Activation
    case: Case
    faults: list[Fault] = field(default_factory=list)


def cases_of(
    tree: Tree, questions: Mapping[str, Question], trees: Mapping[str, Tree], variables: Any
) -> Iterator[tuple[Case, Any]]:
    """Evaluate an expression for every way in which the model could answer, as far as the result depends on it."""
    activation = Activation(vars=variables, functions=_FUNCTIONS)
    pending: list[Case] = [{}]
    while pending:
        case = pending.pop()
        fixed = len(case)
        result = RuleEvaluator(tree, activation, Trial(questions, trees, activation, case)).visit(tree)
        if isinstance(result, Fault) and not isinstance(result, NoState):
            raise InputError(str(result))
        yield case, result
        asked = list(case.items())
        for place, ((name, part), _) in enumerate(asked[fixed:], fixed):
            others = range(1, len(questions[name].parts[part].keys))
            spend(len(others) * (1 + place // 16))
            pending += [dict([*asked[:place], ((name, part), option)]) for option in others]


class RuleEvaluator(Evaluator):
    """Evaluates a tree from `syntax.parse`."""

    def __init__(self, ast: Tree, activation: Activation, trial: Trial) -> None:
        super().__init__(ast, activation)
        self.trial = trial

    def sub_evaluator(self, ast: Tree) -> "RuleEvaluator":
        """The evaluator for a loop's body."""
        return RuleEvaluator(ast, self.activation, self.trial)

    def visit_children(self, tree: Tree) -> list[Any]:
        """Send every node through `visit`, which the library does not."""
        return [child if isinstance(child, str) else self.visit(child) for child in tree.children]

    def visit(self, tree: Tree) -> Any:
        """A node's value, or a fault that quotes the node."""
        earlier = len(self.trial.faults)
        try:
            value = getattr(self, tree.data)(tree)
            if tree.needs and not isinstance(value, CELEvalError):
                value = read_as(tree.needs, value)
        except WrongValueError as error:
            value = Fault(tree.source, error)
        except CELEvalError as error:  # from the body of a loop
            value = error
        if isinstance(value, CELEvalError):
            if not isinstance(value, Fault):  # the library's own, perhaps in place of one of ours
                value = _first_fault(self.trial.faults[earlier:]) or Fault(tree.source, "it does not fit its values")
            self.trial.faults.append(value)
        _weigh(value, is_new=tree.data in ("addition", "member_dot_arg", "exprlist", "mapinits"))
        return value

    def conditionalor(self, tree: Tree, decisive: bool = True) -> Any:
        """Unlike the library's, this stops at a side that decides, so that the other's answers are not asked for."""
        sides = []
        for child in tree.children:
            sides.append(self.visit(child))
            if isinstance(sides[-1], BoolType) and bool(sides[-1]) == decisive:
                return sides[-1]
        return _first_fault(sides) or sides[-1]

    def conditionaland(self, tree: Tree) -> Any:
        """As for ||."""
        return self.conditionalor(tree, decisive=False)

    def build_ss_macro_eval(self, child: Tree) -> Callable[[Any], Any]:
        """The body of `all` or `exists`. It too stops once it has decided, and passes on only its first fault.

        The library would quote each fault inside the next, which doubles the message at every item.
        """
        body, neutral = super().build_ss_macro_eval(child), BoolType(child.children[1] == "all")
        is_decided = has_failed = False

        def run(item: Any) -> Any:
            nonlocal is_decided, has_failed
            spend()
            value = neutral if is_decided else body(item)
            if not isinstance(value, Fault):
                is_decided |= bool(value) != bool(neutral)
            elif has_failed:
                return neutral
            has_failed |= isinstance(value, Fault)
            return value

        return run

    def macro_has_eval(self, exprlist: Tree) -> Any:
        """Null counts as no value, as an empty cell does. The library's would also hide a wrong type."""
        [value] = self.visit_children(exprlist)
        if not isinstance(value, Fault):
            return BoolType(value is not None)
        return BoolType(False) if isinstance(value.cause, MissingFieldError) else value

    def relation(self, tree: Tree) -> Any:
        """`"food" in answers.topics` asks about one tag, and not about every list of tags that there could be."""
        left, right = tree.children
        question = self.trial.questions[right.children[0]] if right.data == "answer" else None
        if left.data != "relation_in" or not isinstance(question, TagsQuestion):
            return super().relation(tree)
        wanted = self.visit(left.children[0])
        return _first_fault([wanted]) or BoolType(bool(self._tags(question, lambda tag: equal(tag, wanted))))

    def answer(self, tree: Tree) -> Any:
        """The value of `answers.NAME` in this trial."""
        [name] = tree.children
        question = self.trial.questions[name]
        if name in self.trial.trees:
            rule = self.trial.trees[name]
            return RuleEvaluator(rule, self.trial.activation, self.trial).visit(rule)
        if isinstance(question, TagsQuestion):
            return self._tags(question, lambda _: True)
        return option_value(question, self.trial.case.setdefault((name, 0), 0))

    def _tags(self, question: Question, is_wanted: Callable[[Label], bool]) -> Tags:
        tags = enumerate(map(Label, question.keys))
        return Tags(
            tag for part, tag in tags if is_wanted(tag) and self.trial.case.setdefault((question.name, part), 0)
        )


def _weigh(value: Any, is_new: bool) -> None:
    """Count a step, and more for long text and for all that a new list or object holds."""
    spend(1 + len(value) // CHARACTERS_A_STEP if isinstance(value, str) else 1)
    if is_new and isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            _weigh(item, is_new)

"""The library's syntax tree, checked and annotated for our evaluator."""

from collections.abc import Iterator
from typing import Any

from celpy.celparser import CELParseError, CELParser
from celpy.evaluation import celstr

from yeanay import limits
from yeanay.errors import InputError, quote
from yeanay.keys import closest
from yeanay.rules.functions import FUNCTIONS, compile_pattern
from yeanay.rules.values import BOOLEAN, LIST, OBJECT

Tree = Any  # a lark tree, to which we add `source`, its text, and `needs`, the kinds of value that it may have
_LOOPS = ("all", "exists", "exists_one", "filter", "map")
_OF_TWO = ("contains", "startsWith", "endsWith", "matches", "split")
_WRAPPERS = {"expr", "conditionalor", "conditionaland", "relation", "addition", "multiplication", "unary", "member"}
_PRIMARIES = {"ident", "ident_arg", "list_lit", "map_lit"}  # the library evaluates these only inside their wrapper


def parse(expression: str) -> Tree:
    """Refuse what is not CEL or uses an unknown name. `answers.NAME` becomes a node of its own, called `answer`."""
    limits.check_count("characters in the expression", len(expression), limits.RULE_CHARACTERS, ())
    try:
        tree = _annotate(CELParser().parse(expression), expression, {"state", "now"})
    except CELParseError as error:
        rest = expression.split("\n")[(error.line or 1) - 1][(error.column or 1) - 1 :]
        raise InputError(f"it is not valid CEL at {quote(rest)}; write as in state.a > 1 && !answers.b") from None
    tree.needs = (BOOLEAN,)
    return tree


def answers_in(tree: Tree) -> Iterator[str]:
    """The names of the answers that an expression uses."""
    return (node.children[0] for node in tree.find_data("answer"))


def _annotate(tree: Tree, expression: str, variables: set[str]) -> Tree:
    # The grammar wraps each value in nine nodes that do nothing but take time.
    while len(tree.children) == 1 and tree.data in (*_WRAPPERS, "primary", "paren_expr"):
        if tree.children[0].data in _PRIMARIES:
            break
        [tree] = tree.children
    # The parser gives `true` and `false` no position, so the text of a node that ends in one runs on.
    tree.source = expression[tree.meta.start_pos : tree.meta.end_pos] if not tree.meta.empty else ""
    tree.needs = ()
    name = _answer_name(tree)
    if name is not None:
        tree.data, tree.children = "answer", [name]
        return tree
    is_loop = tree.data == "member_dot_arg" and tree.children[1] in _LOOPS
    inner = variables | {_loop_variable(tree)} if is_loop else variables
    for place, child in enumerate(tree.children):
        if not isinstance(child, str):
            tree.children[place] = _annotate(child, expression, inner if place else variables)
    _check(tree, variables)
    if is_loop:
        tree.children[0].needs = (LIST, OBJECT)
        tree.children[2].children[1].needs = () if tree.children[1] == "map" else (BOOLEAN,)
    elif tree.data == "member_dot":
        tree.children[0].needs = (OBJECT,)
    elif tree.data in ("conditionalor", "conditionaland", "expr"):
        for condition in tree.children[: 1 if tree.data == "expr" else 2]:
            condition.needs = (BOOLEAN,)
    return tree


def _loop_variable(tree: Tree) -> str:
    arguments = tree.children[2].children if len(tree.children) == 3 else []
    words = _words(arguments[0]) if len(arguments) == 2 else []
    if len(words) != 1 or words[0].type != "IDENT":
        raise InputError(f"{quote(tree.source)} must be written like state.items.all(item, item.price > 5)")
    return str(words[0])


def _words(tree: Tree) -> list[Any]:
    return list(tree.scan_values(lambda _: True))


def _answer_name(tree: Tree) -> str | None:
    if tree.data not in ("member_dot", "member_index") or _words(tree.children[0]) != ["answers"]:
        return None
    _, key, *rest = _words(tree)
    if tree.data == "member_dot":
        return str(key)
    return str(celstr(key)) if key.type == "STRING_LIT" and not rest else None


def _check(tree: Tree, variables: set[str]) -> None:
    kind = tree.children[0].type if tree.data == "literal" else tree.data
    if kind in ("member_object", "dot_ident", "dot_ident_arg", "BYTES_LIT", "MLSTRING_LIT"):
        raise InputError(f"{quote(tree.source)} is a part of CEL that rules do not have")
    if tree.data == "ident" and tree.source not in variables:
        raise InputError(f"{quote(tree.source)} is unknown: a rule reads state.FIELD, answers.NAME and now")
    if tree.data not in ("ident_arg", "member_dot_arg"):
        return
    name = str(tree.children[tree.data == "member_dot_arg"])
    known = [*filter(str.isalpha, FUNCTIONS), *(_LOOPS if tree.data == "member_dot_arg" else ["has"])]
    if name not in known:
        meant = closest(name, known)
        raise InputError(f"there is no function {quote(name)}" + (f"; did you mean {meant!r}?" if meant else ""))
    subtrees = [child for child in tree.children if not isinstance(child, str)]
    values = [value for child in subtrees for value in (child.children if child.data == "exprlist" else [child])]
    counts = (3,) if name in _LOOPS else (2,) if name in _OF_TWO else (1, 2) if name.startswith("get") else (1,)
    if len(values) not in counts:
        raise InputError(f"{quote(tree.source)} gives {name} the wrong number of values")
    if name == "matches":
        pattern = values[1]
        if pattern.data != "literal" or pattern.children[0].type != "STRING_LIT":
            raise InputError(
                f"{quote(tree.source)} needs its pattern in quotes"
            )  # one for each item could take minutes
        compile_pattern(celstr(pattern.children[0]))

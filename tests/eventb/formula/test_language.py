import contextlib
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventb.formula import (
    ASSOCIATIVE,
    COMPARISONS,
    CORE,
    INT,
    Apply,
    Binder,
    Form,
    FormulaError,
    Language,
    Level,
    Name,
    Number,
    Op,
    canonical,
    displayable,
    free_names,
    is_identifier,
    parse_assignment,
    parse_expression,
    parse_predicate,
    parse_type,
    substitute,
    to_ascii,
    to_text,
    to_unicode,
    typecheck,
    typed_expression,
    typed_predicate,
    well_definedness,
)
from eventb.model import Clause, Context, Declaration, Project
from eventb.static import check_project

ENV = {
    name: parse_type(text)
    for name, text in {"S": "ℙ(S)", "e": "S", "n": "ℤ", "m": "ℤ", "f": "S↔ℤ"}.items()
}

names = st.sampled_from(["a", "b", "x'", "order", "é"]).map(Name)
bound = st.lists(names, min_size=1, max_size=2, unique=True).map(tuple)


def applications(ops, *operands):
    return st.builds(Apply, st.sampled_from(sorted(ops, key=repr)), st.tuples(*operands))


INFIX = [op for op in Op if Level.PAIR <= op.level <= Level.POSTFIX]
UNARY = [Op.NEG, Op.CONVERSE, Op.CARD, Op.POW1, Op.DOM, Op.UNION_ALL, Op.SET]


def expressions(depth):
    leaves = names | st.integers(-3, 3).map(Number) | applications([Op.EMPTY, Op.NATURAL1, Op.ID])
    if not depth:
        return leaves
    e, p = expressions(depth - 1), predicates(depth - 1)
    pair = st.builds(lambda value: Apply(Op.MAPLET, (Name("a"), value)), e)
    set_binders = st.sampled_from([Op.COMPREHENSION, Op.UNION_OF, Op.INTER_OF])
    return st.one_of(
        leaves,
        applications(UNARY, e),
        applications(set(INFIX) - set(UNARY), e, e),
        applications(ASSOCIATIVE - {Op.AND, Op.OR}, e, e, e),
        applications([Op.BOOL_OF], p),
        st.builds(Binder, set_binders, bound, p, e, st.none(), st.sampled_from(Form)),
        st.builds(
            lambda p, e: Binder(Op.COMPREHENSION, (Name("a"),), p, e, None, Form.LAMBDA), p, pair
        ),
    )


def predicates(depth):
    if not depth:
        return applications([Op.TOP, Op.BOTTOM])
    e, p = expressions(depth - 1), predicates(depth - 1)
    return st.one_of(
        applications(COMPARISONS | {Op.PARTITION}, e, e),
        applications([Op.NOT], p),
        applications([Op.AND, Op.OR, Op.IMPLIES, Op.IFF], p, p),
        st.builds(Binder, st.sampled_from([Op.FORALL, Op.EXISTS]), bound, p),
    )


@settings(max_examples=300)
@given(predicates(4), st.booleans())
def test_print_then_parse_is_the_identity(tree, ascii):
    text = to_text(tree, ascii=ascii)
    assert parse_predicate(text) == tree
    assert parse_predicate(to_ascii(text)) == tree
    assert parse_predicate(to_unicode(text)) == tree


PIECES = [op.symbol for op in Op] + list("(){}[],·∣λ⦂≔'an1 \u200b") + [":∣", "<+", "|->", "S"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_nonsense_gives_only_located_errors(text):
    for parse in (parse_predicate, parse_expression, parse_assignment):
        try:
            tree = parse(text)
        except FormulaError as error:
            assert 0 <= error.span[0] <= error.span[1] <= len(text)
        else:
            if parse is not parse_assignment:
                with contextlib.suppress(FormulaError):
                    typecheck(tree, ENV)


@pytest.mark.parametrize(
    ("ascii", "unicode"),
    [
        ("x<->y = z", "x↔y = z"),
        ("!x.x:NAT1 => not x/=0 or true", "∀x·x∈ℕ1 ⇒ ¬ x≠0 ∨ ⊤"),
        ("f<+{a|->b} : A+->>B**C", "f\ue103{a↦b} ∈ A⤀B×C"),
        ("order = note..POWER", "order = note‥POWER"),
        ("s = {} & t /<<: POW1(s)", "s = ∅ ∧ t ⊄ ℙ1(s)"),
    ],
)
def test_ascii_spellings(ascii, unicode):
    assert to_unicode(ascii) == unicode
    assert parse_predicate(ascii) == parse_predicate(unicode)


def test_a_declared_name_wins_over_an_ascii_word():
    assert parse_expression("INT", CORE.declaring({"INT"})) == Name("INT")
    assert parse_expression("INT") == Apply(Op.INTEGER)
    assert [is_identifier(word) for word in ("INT", "card", "x'", "1a")] == [True, *[False] * 3]


def test_the_old_language_is_upgraded():
    old = parse_predicate("partition ∈ a → b → id(c)", Language(legacy=True))
    assert to_text(old) == "partition1∈(a → b) → c ◁ id"


@pytest.mark.parametrize(
    ("text", "message", "span"),
    [
        ("n=1 ∧ m=1 ∨ n=2", "'∨' can't follow '∧' without parentheses", (10, 11)),
        ("n = 1 ? 2", "the character '?' (U+003F) has no meaning here", (6, 7)),
        ("f(e, n) = 1", "expected ')': a pair is written x ↦ y, but found ','", (3, 4)),
        ("n + 1", "expected a predicate, but this is an expression", (0, 5)),
        ("n > 0 ∧ n = e", "in 'n=e', 'e' has the type S, where ℤ is needed", (8, 13)),
        ("∅ = ∅", "the type of '∅' can't be inferred", (0, 1)),
    ],
)
def test_errors_give_cause_and_place(text, message, span):
    with pytest.raises(FormulaError) as caught:
        typed_predicate(text, ENV)
    assert (caught.value.message, caught.value.span) == (message, span)


@pytest.mark.parametrize("text", ["(" * 5000 + "1", "1" + "−1" * 5000, "1" + "∼" * 5000])
def test_very_deep_formulas_are_refused(text):
    with pytest.raises(FormulaError, match="nested more than"):
        parse_expression(text)


def test_substitution_is_simultaneous_and_never_captures():
    formula = typed_predicate("∀x,x0·x<n ∧ m<x0", ENV)
    result = substitute(formula, {"n": Name("x", INT), "m": Name("n", INT)})
    assert to_text(result) == "∀x1,x0·x1<x ∧ n<x0"
    assert list(free_names(result)) == ["x", "n"]


def test_a_bound_name_cannot_hide_a_carrier_set():
    formula = typed_predicate("∀S·e∈S ⇒ f(e)=1", ENV)
    assert not formula.names[0].is_carrier
    assert to_text(well_definedness(formula)) == "∀S0·e∈S0 ⇒ e∈dom(f) ∧ f∈S ⇸ ℤ"


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("(∀x·n÷x=1) ⇔ (∀y·m÷y=1 ∧ n÷m=1)", "(∀x·x≠0) ∧ (∀y·m ÷ y=1 ⇒ m≠0)"),
        ("∀x·n÷x=1 ⇒ (∀x·m÷x=1)", "∀x·x≠0 ∧ (n ÷ x=1 ⇒ (∀x·x≠0))"),
        ("∀x·x>0 ∧ m>0 ∧ x>0 ⇒ n÷x=1", "∀x·x>0 ∧ m>0 ⇒ x≠0"),
        ("⊤ ∨ n÷m=1", "⊤"),
        ("n÷m=1 ∧ m≠0 ⇒ m÷n=1", "m≠0 ∧ (n ÷ m=1 ⇒ n≠0)"),
        # Rodin loses a conjunct of each of these two.
        ("(n>0 ⇒ n÷m=1) ⇔ (m≠0 ⇒ m÷n=1)", "(n>0 ⇒ m≠0) ∧ (m≠0 ⇒ n≠0)"),
        ("((∀x·x>0) ⇒ m÷n=1) ⇔ (∀x·x>0 ⇒ m÷n=1)", "((∀x·x>0) ⇒ n≠0) ∧ (∀x·x>0 ⇒ n≠0)"),
    ],
)
def test_only_conditions_that_are_already_stated_are_dropped(text, condition):
    assert to_text(well_definedness(typed_predicate(text, ENV))) == condition


def test_canonical_ignores_bound_names_only():
    one, same, other = (
        canonical(typed_expression(text, ENV))
        for text in ("{x ∣ x>n}", "{y·y>n ∣ y}", "{n·n>n ∣ n}")
    )
    assert one == same != other


def test_formulas_cross_processes():
    formula = typed_predicate("f = (λx·x∈S ∣ n)", ENV)
    copy = pickle.loads(pickle.dumps(formula))
    assert (copy, hash(copy), to_text(copy)) == (formula, hash(formula), "f=(λx·x∈S ∣ n)")


def test_private_use_characters_are_shown_in_ascii():
    assert displayable(to_text(parse_assignment("f := f <+ g"))) == "f ≔ f <+ g"


def test_a_closing_bracket_ends_an_operand_that_needs_no_more_parentheses():
    assert parse_predicate("(a=1 ⇒ ∃x·x=1)") == parse_predicate("a=1 ⇒ (∃x·x=1)")
    assert parse_predicate("(a∗−b)=1") == parse_predicate("a∗(−b)=1")


def test_a_project_is_checked_in_its_own_language():
    axiom = Clause("axm1", "card = 1")
    project = Project("p", (Context("c", constants=(Declaration("card"),), axioms=(axiom,)),))
    checked = check_project(project)
    assert checked.problems

    class WithoutCard(Project):
        language = Language(tuple(op for op in Op if op is not Op.CARD))

    assert not check_project(WithoutCard("p", project.contexts), checked).problems

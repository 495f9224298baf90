"""A small theory of sequences and lists, written as Rodin deploys one, and models that use it."""

from xml.sax.saxutils import quoteattr

from eventb.theories import Theory
from eventb.theories.source import Datatype, Operator

SEQUENCE = (("s", "ℙ(ℤ×T)"),)
LIST = (("l", "List(T)"),)
OPERATORS = (
    Operator("seq", (("a", "ℙ(T)"),), "ℙ(ℙ(ℤ×T))", body="{n,f·n∈ℕ ∧ f∈1‥n→a ∣ f}"),
    Operator("size", SEQUENCE, "ℤ", "s∈seq(T)", "card(s)"),
    Operator("first", SEQUENCE, "T", "s∈seq(T) ∧ s≠∅", "s(1)"),
    Operator("push", (*SEQUENCE, ("e", "T")), "ℙ(ℤ×T)", "s∈seq(T)", "s∪{card(s)+1↦e}"),
    Operator("rest", SEQUENCE, "ℙ(ℤ×T)", "s∈seq(T) ∧ s≠∅", "λi·i∈1‥card(s)−1 ∣ s(i+1)"),
    Operator("larger", (("a", "ℤ"), ("b", "ℤ")), "ℤ", body="COND(a<b, b, a)", infix=True),
    Operator("below", (("a", "ℤ"), ("b", "ℤ")), None, body="a<b", infix=True),
    Operator(
        "length", LIST, "ℤ", inductive="l", cases=(("nil", "0"), ("cons(x,r)", "1+length(r)"))
    ),
    Operator(
        "has",
        (*LIST, ("e", "T")),
        None,
        inductive="l",
        cases=(("nil", "⊥"), ("cons(x,r)", "x=e ∨ has(r,e)")),
    ),
    Operator(
        "join",
        (*LIST, ("m", "List(T)")),
        "List(T)",
        inductive="l",
        cases=(("nil", "m"), ("cons(x,r)", "cons(x,join(r,m))")),
    ),
)
DATATYPES = (
    Datatype("List", ("T",), (("nil", ()), ("cons", (("head", "T"), ("tail", "List"))))),
    Datatype("Colour", (), (("red", ()), ("green", ()))),
)
LISTS = Theory("Lists", parameters=("T",), datatypes=DATATYPES, operators=OPERATORS)

QUEUE = """
machine queue variables jobs
invariants
  @type jobs ∈ seq(ℕ)
  @bound size(jobs) ≤ 3
events
  event INITIALISATION then @a jobs ≔ ∅ end
  event add any j where @g1 j ∈ ℕ @g2 size(jobs) < 3 then @a jobs ≔ push(jobs, j) end
  event clear where @g1 size(jobs) > 0 then @a jobs ≔ ∅ end
end
"""
STACK = """
machine stack variables items count
invariants
  @type items ∈ List(ℤ)
  @count count = length(items)
  @bound count ≤ 3
events
  event INITIALISATION then @a items ≔ nil @b count ≔ 0 end
  event put any x where @g1 x ∈ ℤ @g2 count < 3 then
    @a items ≔ cons(x, items) @b count ≔ count + 1 end
  event take where @g1 items ≠ nil then @a items ≔ tail(items) @b count ≔ count − 1 end
end
"""


def _element(tag, inside=(), **attributes):
    def key(name):
        if name == "name":
            return name
        return ("c:" if name in ("label", "predicate", "expression") else "t:") + name

    given = "".join(f" {key(k)}={quoteattr(v)}" for k, v in attributes.items() if v is not None)
    text = f"<t:{tag}{given}>"
    text = text.replace(" c:", " org.eventb.core.").replace("t:", "org.eventb.theory.core.")
    return f"{text}{''.join(inside)}</org.eventb.theory.core.{tag}>"


def _typed(tag, pairs):
    return [_element(tag, name=name, type=type_) for name, type_ in pairs]


def _operator(each):
    inside = _typed("scOperatorArgument", each.parameters)
    if each.body:
        inside.append(_element("scDirectOperatorDefinition", formula=each.body))
    if each.cases:
        cases = [
            _element("scRecursiveDefinitionCase", expression=p, formula=f) for p, f in each.cases
        ]
        inside.append(
            _element("scRecursiveOperatorDefinition", cases, inductiveArgument=each.inductive)
        )
    return _element(
        "scNewOperatorDefinition",
        inside,
        label=each.symbol,
        predicate=each.condition,
        type=each.result,
        formulaType=str(bool(each.result)).lower(),
        notationType="INFIX" if each.infix else "PREFIX",
    )


def _datatype(each):
    inside = [_element("scTypeArgument", givenType=name) for name in each.parameters]
    for name, fields in each.constructors:
        inside.append(
            _element("scDatatypeConstructor", _typed("scConstructorArgument", fields), name=name)
        )
    return _element("scDatatypeDefinition", inside, name=each.name)


def deploy(folder, theory=LISTS, suffix=".dtf"):
    inside = [_element("scTypeParameter", name=name) for name in theory.parameters]
    inside += [*map(_datatype, theory.datatypes), *map(_operator, theory.operators)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / (theory.name + suffix)).write_text(_element("deployedTheoryRoot", inside))


def project(workspace, *models):
    """A project whose path has the theory Lists of the project Library."""
    folder = workspace / "model"
    folder.mkdir(parents=True, exist_ok=True)
    entry = _element("availableTheory", availableTheory="/Library/Lists.dtf|root#Lists")
    (folder / "path.tul").write_text(_element("theoryLanguageRoot", [entry]))
    for model in models:
        (folder / f"{model.split()[1]}.eventb").write_text(model)
    return folder

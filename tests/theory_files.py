"""A small theory of sequences and lists, written as Rodin deploys one, and models that use it."""

from xml.sax.saxutils import quoteattr

from benchmarks.random_theories import LISTS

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


def definitions(theory):
    return [*map(_datatype, theory.datatypes), *map(_operator, theory.operators)]


def deploy(folder, theory=LISTS, suffix=".dtf"):
    inside = [_element("scTypeParameter", name=name) for name in theory.parameters]
    inside += definitions(theory)
    inside += [
        _element("scAxiomaticDefinitionAxiom", label=k, predicate=p) for k, p in theory.axioms
    ]
    inside += [_element("scTheorem", label=k, predicate=p) for k, p in theory.theorems]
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

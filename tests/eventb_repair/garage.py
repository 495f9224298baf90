"""A small model for the commands' tests: cars enter a garage, and the guard can be left out."""

from eventb.formats import parse_project_text, save_as_rodin
from eventb.formula import to_text
from eventb.pog import all_obligations
from eventb.static import check_project
from tests.eventb.formats.samples import folder_with

_GARAGE = """\
context site
constants cap
axioms
  @axm1 cap ∈ ℕ1
end

machine m0 sees site // a garage
variables n
invariants
  @inv1 n ∈ ℕ
  @inv2 n ≤ cap // never overfull
events
  event INITIALISATION
    then
      @act1 n ≔ 0
  end
  event enter
    where
      @grd1 n < cap
    then
      @act1 n ≔ n + 1
  end
  event leave
    where
      @grd1 n > 0
    then
      @act1 n ≔ n − 1
  end
end
"""
CORRECT = _GARAGE
FAULTY = _GARAGE.replace("    where\n      @grd1 n < cap\n", "")
TWICE_FAULTY = FAULTY.replace("    where\n      @grd1 n > 0\n", "")
REFINEMENT = """
machine m1 refines m0 sees site
variables n
events
  event INITIALISATION extends INITIALISATION end
  event enter refines enter then @act1 n ≔ n + 1 end
  event leave extends leave end
end
"""
# True, as Euler showed, and beyond any solver.
UNDECIDABLE = """
context cubes
axioms
  theorem @euler ∀a,b,c·a ∈ ℕ1 ∧ b ∈ ℕ1 ∧ c ∈ ℕ1 ⇒ a∗a∗a + b∗b∗b ≠ c∗c∗c
end
"""


def as_text(folder, text=FAULTY):
    return folder_with(folder / "garage", {"garage.eventb": text})


def as_rodin(folder, text=FAULTY):
    save_as_rodin(parse_project_text(text, "garage"), folder / "garage")
    return folder / "garage"


def store_manual_proof(folder, text, component, name):
    """Rodin's files for a proof of that PO which uses no hypothesis and no name."""
    found = all_obligations(check_project(parse_project_text(text)))
    [goal] = [to_text(each.sequent.goal) for each in found if each.key == (component, name)]
    sequent = f"""<core:poFile><core:poSequent name="{name}" core:poStamp="1">
        <core:poPredicateSet name="SEQHYP"/>
        <core:poPredicate name="goal" core:predicate="{goal.replace("<", "&lt;")}"/>
        </core:poSequent></core:poFile>"""
    status = f"""<core:psFile><core:psStatus name="{name}" core:confidence="1000"
        core:poStamp="1" core:psManual="true"/></core:psFile>"""
    files = {f"{component}.bpo": sequent, f"{component}.bps": status}
    folder_with(folder, {n: xml.replace("core:", "org.eventb.core.") for n, xml in files.items()})

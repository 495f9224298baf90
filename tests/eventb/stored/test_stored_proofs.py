"""A stored proof counts for the sequent that was proved, and for no other."""

import pytest

from eventb.formats import load_project
from eventb.pog import all_obligations
from eventb.static import check_project
from eventb.stored import StoredProofs
from tests.shared_data import SHARED, needs_shared
from tests.small_models import checked

MODEL = """
context c sets S constants k axioms @a k∈S end
machine m sees c variables x s invariants @ts s⊆S @i ∀n·n∈1‥x ⇒ n<9 events
  event e any p where @t p∈S @g x<8 then @a x ≔ x+1 end
end"""
PARENT = 'core:parentSet="/p/m.bpo|core:poFile#m|core:poPredicateSet#'
BPO = f"""<core:poFile>
<core:poPredicateSet name="CTXHYP">
  <core:poIdentifier name="S" core:type="ℙ(S)"/>
  <core:poIdentifier name="k" core:type="S"/>
  <core:poPredicate name="a" core:predicate="k∈S"/>
</core:poPredicateSet>
<core:poPredicateSet name="EVT|/" {PARENT}CTXHYP">
  <core:poIdentifier name="x" core:type="ℤ"/>
  <core:poIdentifier name="p" core:type="S"/>
  <core:poPredicate name="a" core:predicate="∀n⦂ℤ·n∈1 ‥ x⇒n&lt;9"/>
  <core:poPredicate name="b" core:predicate="p∈S"/>
</core:poPredicateSet>
<core:poSequent name="e/i/INV" core:poStamp="3">
  <core:poPredicateSet name="SEQHYP" {PARENT}EVT\\|\\/">
    <core:poPredicate name="a" core:predicate="x&lt;8"/>
  </core:poPredicateSet>
  <core:poPredicate name="g" core:predicate="∀j⦂ℤ·j∈1 ‥ x+1⇒j&lt;9"/>
</core:poSequent>
</core:poFile>"""
STATUS = (
    '<core:psStatus name="e/i/INV" core:confidence="1000" core:poStamp="3" core:psManual="true"/>'
)
BPS = f"<core:psFile>{STATUS}</core:psFile>"


def changed(text, change):
    assert change is None or change[0] in text
    return text.replace(*change) if change else text


def store(bpo=None, bps=None):
    texts = {"m.bpo": changed(BPO, bpo), "m.bps": changed(BPS, bps)}
    files = {
        name: text.replace("core:", "org.eventb.core.").encode() for name, text in texts.items()
    }
    return StoredProofs(files.get)


def obligation(change=None):
    (found,) = all_obligations(checked(changed(MODEL, change)))
    return found


def test_a_proof_of_our_sequent_counts():
    assert store().proves(obligation())
    assert store().is_manual(obligation())
    assert not store(bps=('psManual="true"', 'psManual="false"')).is_manual(obligation())


@pytest.mark.parametrize(
    "change",
    [
        ("@g x<8", "@h x>2 @renamed x < 8"),
        ("@a k∈S", "@a k∈S @b finite(S)"),
        ("@ts s⊆S", "@ts s⊆ℤ"),
    ],
)
def test_it_survives_new_labels_and_other_hypotheses(change):
    assert store().proves(obligation(change))


@pytest.mark.parametrize(
    "change",
    [
        ("x+1", "x+2"),
        ("@g x<8", ""),
        ("x<8", "x<9"),
        ("k∈S", "k∈ℕ"),
        ("n<9", "n<10"),
        ("@t p∈S", "@t p∈ℤ"),
    ],
)
def test_an_edit_to_the_sequent_makes_it_stale(change):
    proofs = store()
    assert proofs.proves(obligation())
    assert not proofs.proves(obligation(change))
    assert not proofs.is_manual(obligation(change))


def test_the_same_text_with_other_types_is_another_sequent():
    same_text = ('"p∈S"', '"p=p"')
    assert store(same_text).proves(obligation(("@t p∈S", "@t p∈S @u p=p")))
    assert not store(same_text).proves(obligation(("@t p∈S", "@t p∈ℤ @u p=p")))


def test_a_constant_does_not_pass_for_a_carrier_set():
    assert not store().proves(
        obligation(("sets S constants k axioms", "constants S k axioms @s S⊆ℤ"))
    )


@pytest.mark.parametrize(
    "change",
    [
        ('"1000"', '"500"'),
        ('"1000"', '"0"'),
        ('"1000"', '"-99"'),
        ('"1000"', '"high"'),
        ("core:psManual", 'core:psBroken="true" core:psManual'),
        ('poStamp="3"', 'poStamp="2"'),
        ('core:poStamp="3"', ""),
        ("e/i/INV", "f/i/INV"),
        (STATUS, STATUS.replace("1000", "0") + STATUS),
        ("</core:psFile>", ""),
        ("psFile", "poFile"),
        ("<core:psFile>", '<!DOCTYPE a [<!ENTITY e "1">]><core:psFile>'),
        (BPS, ""),
    ],
)
def test_only_a_whole_proof_counts(change):
    assert not store(bps=change).proves(obligation())


@pytest.mark.parametrize(
    "change",
    [
        ('core:poStamp="3"', ""),
        ('name="CTXHYP"', 'name="OTHER"'),
        ('name="CTXHYP"', f'name="CTXHYP" {PARENT}CTXHYP"'),
        ("poPredicateSet#CTXHYP", "elsewhere"),
        ('core:predicate="k∈S"', ""),
        ('"k∈S"', '"k∈"'),
        ('"k∈S"', '"⊥"'),
        ('name="x"', 'name="y"'),
        ('type="ℤ"', 'type="1+"'),
        ("</core:poSequent>", '<core:poPredicate name="h" core:predicate="⊤"/></core:poSequent>'),
        ("</core:poFile>", ""),
    ],
)
def test_a_damaged_sequent_holds_no_proof(change):
    assert not store(bpo=change).proves(obligation())


def test_files_that_are_absent_or_unreadable_hold_no_proof():
    def unreadable(name):
        raise PermissionError(name)

    assert not StoredProofs({}.get).proves(obligation())
    assert not StoredProofs(unreadable).proves(obligation())


@needs_shared
@pytest.mark.parametrize(
    ("name", "proved"), [("abrial-doors", 112), ("traffic-eecs", 4), ("hd-machine", 108)]
)
def test_the_proofs_of_real_projects(name, proved):
    files = load_project(SHARED / "corpus" / name)
    proofs = StoredProofs(files.read_sibling)
    assert sum(map(proofs.proves, all_obligations(check_project(files.project)))) == proved

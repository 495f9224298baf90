"""A stored proof about a theory counts only with the definitions that it was made with."""

from dataclasses import replace

import pytest

from benchmarks.random_theories import LISTS
from eventb.formats import parse_project_text
from eventb.pog import all_obligations
from eventb.static import check_project
from eventb.stored import StoredProofs
from tests.theory_files import definitions

MODEL = "context c constants l axioms @a l∈List(ℤ) theorem @t length(l)≥0 end"
FILES = {
    "c.bpo": """<core:poFile><core:poSequent name="t/THM" core:poStamp="0">
      <core:poPredicateSet name="SEQHYP">
        <core:poIdentifier name="l" core:type="List(ℤ)"/>
      </core:poPredicateSet>
      <core:poPredicate name="g" core:predicate="length(l)≥0"/>
    </core:poSequent></core:poFile>""",
    "c.bps": """<core:psFile>
      <core:psStatus name="t/THM" core:confidence="1000" core:poStamp="0"/></core:psFile>""",
    "c.bpr": f"""<core:prFile><core:prProof name="t/THM">
      <core:lang name="L">{"".join(definitions(LISTS))}</core:lang>
      <core:prReas name="r0" core:prRID="org.eventb.core.seqprover.hyp"/>
    </core:prProof></core:prFile>""",
}


def counts(old="", new=""):
    assert any(old in text for text in FILES.values())
    files = {
        name: text.replace(old, new).replace("core:", "org.eventb.core.").encode()
        for name, text in FILES.items()
    }
    project = replace(parse_project_text(MODEL), theories=(LISTS,))
    (obligation,) = all_obligations(check_project(project))
    return StoredProofs(files.get, project.language).proves(obligation)


def test_it_counts_with_the_same_definitions():
    assert counts()


@pytest.mark.parametrize(
    "change",
    [
        ("1+length(r)", "2+length(r)"),
        ('name="green"', 'name="blue"'),
        ("core:lang", "core:other"),
        ("core:prFile", "core:damaged"),
        ("org.eventb.core.seqprover.hyp", "org.eventb.theory.rbp.autoInferenceReasoner"),
        ('core:confidence="1000"', 'core:confidence="1000" core:contextDependent="true"'),
    ],
)
def test_it_does_not_with_others_or_with_the_rules_of_a_theory(change):
    assert not counts(*change)

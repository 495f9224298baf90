"""Small correct models, and a way to plant a fault in them."""

from eventb.formats import parse_project_text
from eventb.repair import Checker, RepairTask

DOCK = """\
context harbour
constants berths
axioms
  @axm1 berths ∈ ℕ1
end

machine port sees harbour
variables ships
invariants
  @inv1 ships ∈ ℕ
  @inv2 ships ≤ berths
events
  event INITIALISATION then @act1 ships ≔ 0 end
  event arrive where @grd1 ships < berths then @act1 ships ≔ ships + 1 end
  event depart where @grd1 ships > 0 then @act1 ships ≔ ships − 1 end
end

machine quay refines port sees harbour
variables full empty
invariants
  @inv1 full ∈ ℕ
  @inv2 empty ∈ ℕ
  @inv3 ships = full + empty
variant full
events
  event INITIALISATION then @act1 full ≔ 0 @act2 empty ≔ 0 end
  event arrive refines arrive where @grd1 full + empty < berths then @act1 full ≔ full + 1 end
  convergent event unload where @grd1 full > 0
    then @act1 full ≔ full − 1 @act2 empty ≔ empty + 1 end
  event depart refines depart where @grd1 empty > 0 then @act1 empty ≔ empty − 1 end
end
"""

LIBRARY = """\
context stock
sets BOOK READER
constants age rating
axioms
  @axm1 age ∈ READER → ℕ
  @axm2 rating ∈ BOOK → ℕ
end

machine desk sees stock
variables shelf loans binding
invariants
  @inv1 shelf ⊆ BOOK
  @inv2 loans ∈ BOOK ⇸ READER
  @inv3 binding ⊆ BOOK
  @inv4 partition(BOOK, shelf, dom(loans), binding)
  @inv5 ∀x·x ∈ dom(loans) ⇒ rating(x) ≤ age(loans(x))
events
  event INITIALISATION then @act1 shelf ≔ BOOK @act2 loans ≔ ∅ @act3 binding ≔ ∅ end
  event lend any b r where @grd1 b ∈ shelf @grd2 r ∈ READER @grd3 rating(b) ≤ age(r)
    then @act1 shelf ≔ shelf ∖ {b} @act2 loans(b) ≔ r end
  event take_back any b where @grd1 b ∈ dom(loans)
    then @act1 loans ≔ {b} ⩤ loans @act2 binding ≔ binding ∪ {b} end
  event reshelve any b where @grd1 b ∈ binding
    then @act1 binding ≔ binding ∖ {b} @act2 shelf ≔ shelf ∪ {b} end
end
"""

KILN = """\
machine kiln
variables door heat hot
invariants
  @inv1 door ∈ BOOL
  @inv2 heat ∈ BOOL
  @inv3 hot ∈ BOOL
  @inv4 heat = TRUE ⇒ door = FALSE
  @inv5 hot = TRUE ⇒ door = FALSE
events
  event INITIALISATION then @act1 door ≔ TRUE @act2 heat ≔ FALSE @act3 hot ≔ FALSE end
  event shut where @grd1 door = TRUE then @act1 door ≔ FALSE end
  event light where @grd1 door = FALSE @grd2 heat = FALSE then @act1 heat ≔ TRUE end
  event glow where @grd1 heat = TRUE then @act1 hot ≔ TRUE end
  event flare where @grd1 heat = TRUE @grd2 hot = FALSE then @act1 hot ≔ TRUE end
  event douse where @grd1 heat = TRUE then @act1 heat ≔ FALSE end
  event cool where @grd1 heat = FALSE @grd2 hot = TRUE then @act1 hot ≔ FALSE end
  event open where @grd1 door = FALSE @grd2 heat = FALSE @grd3 hot = FALSE
    then @act1 door ≔ TRUE end
end
"""


def changed(text, *pairs):
    """The text with each old part, which must occur once, replaced by the new part after it."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def task_for(prover, text, **options):
    return RepairTask(Checker(prover), parse_project_text(text), **options)

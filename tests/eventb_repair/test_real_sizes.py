"""Models whose counterexamples are large or infinite, through the command line."""

HALL = """
context c sets GUEST end
machine hall sees c
variables inside
invariants
  @typed inside ⊆ GUEST
  @counted finite(inside)
  @capacity card(inside) ≤ 300
events
  event INITIALISATION then @a inside ≔ ∅ end
  event enter any g where @new g ∉ inside then @a inside ≔ inside ∪ {g} end
  event leave any g where @in g ∈ inside then @a inside ≔ inside ∖ {g} end
end
"""


def test_a_missing_guard_under_a_capacity_of_300_is_refuted_and_repaired(cli, tmp_path):
    model = tmp_path / "hall.eventb"
    model.write_text(HALL, encoding="utf-8")
    checked = cli("check", model)
    assert "refuted hall/enter/capacity/INV" in checked.out
    assert "…, GUEST300, GUEST301}" in checked.out
    repaired = cli("repair", model, "--json").json
    (edit,) = repaired["edits"]
    assert (edit["op"], edit["kind"], edit["event"]) == ("add", "guard", "enter")
    assert edit["text"].replace(" ", "") in ("card(inside)≤299", "card(inside)<300")

"""The thresholds that steer the search.

A cost is in nats of log-odds against a typical right clause, which every fit of the weights pins
to 0. So a cost of 3 means "20 times less likely than that" before a refit and after it.
"""

# When a repair is written unasked. `benchmarks.confidence` measures these.

RIVAL_MARGIN = 2.25
"""A repair is unsure if one that behaves otherwise costs at most this much more."""
RIVAL_REACH = 3.0
"""Those within this much are looked at, since a run of the machine may bring them nearer."""
CAUTION = 1.5
"""The further lead that an action needs over a guard. Where a guard was meant, the action lets the
event occur when it shouldn't, and changes the state to cover that up."""
LITTLE_SIGN = 6.0
"""A clause that costs more has too little in its favour, even with no rival."""
SOME_SIGN = 3.0
"""The same for a guard that is out of character, and that the abstract event doesn't have."""
NEGLIGIBLE = 0.5
"""A rival's merit counts only if it is worth this much more than in the chosen guard."""

# Which candidates a question is chosen for.

IN_CONTEST = 10.0
"""Those that cost at most this much more than the best."""
NEXT_REMEDY = 1.0
"""What each remedy of a cause is taken to cost more than the one before it."""

# Which candidate comes next.

REPLACEMENT = 4.5
"""Added to a replacement: what the author wrote stays, unless that is clearly the worse choice."""
TACT = REPLACEMENT / 2
"""The part of that which says nothing on what is right, and which a rival doesn't pay."""
CLOSE = 3.5
"""The candidates within this much of the best are told apart by running the machine."""
SHORTLIST = 5
"""How many of them at most, since each run takes as long as a proof."""
UNLIKELY = 9.0
"""From this cost on, closing the POs one by one is worth a try."""
PER_STEP = 2.0
"""For each edit of a fix that closes the POs one by one: two faults are rarer than one."""
MOST_REFUSALS = 30
"""How many candidates of one event the prover may refuse."""
UNLIKELY_REFUSAL = 6
"""For how many of those the refusal of an unlikely candidate counts."""
FIXES_JUDGED = 10
"""How many of one event's proved fixes may draw an objection before it is given up."""
TURN_OF_REPLACEMENTS = range(FIXES_JUDGED // 2, FIXES_JUDGED - 2)
"""Which of those are replacements, so that additions that all draw an objection leave room."""

# The cost below which a stage's candidates rarely come. It is opened once nothing costs less.

SEVERAL_ACTIONS = 2.0
REPLACED_ACTION = 2.5
REPLACED_GUARD = -2.5
SEVERAL_GUARDS = 3.5
ENTAILED_ACTION = 10.0
SECOND_FAULT = 6.0
"""Added to those where the event has lost a guard: it seldom has a wrong clause as well."""

# Which plan a machine gets.

PER_EVENT = 3.0
"""For each event that is edited: one fault is likelier than one in each event."""
PER_INVARIANT = 3.0
"""For each new invariant, for the same reason."""
OPENS_REFINEMENT = 2.0
"""For opening POs in a refinement, which then needs a repair of its own."""
FAR_FETCHED = 7.0
"""A fix that costs this much more than the best is no alternative to it."""
DOUBTFUL = 12.0
"""If a plan costs this much, weaker invariants are shown beside it unasked."""

# Time. Where a limit is reached, the repair is unsure and says so.

DEFAULT_BUDGET = 45.0
SAMPLING_SECONDS = 3.0
"""For one call to the solver for sample states. It grows with a budget above the default."""

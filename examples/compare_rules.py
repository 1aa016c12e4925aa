"""How quickly were visitors answered, and what would another matrix have done differently?

python examples/compare_rules.py other.toml recordings/*.mcap
"""

import sys

from avatar.api import Recording, Replayer, find_turns

matrix, *files = sys.argv[1:]
other_rules = Replayer(matrix=matrix)

for file in files:
    print(file)
    for turn in find_turns(Recording(file).events()):
        if turn.commit.turn and turn.reply_ms is not None:
            print(f"  {turn.commit.turn.text!r} was answered in {turn.reply_ms} ms")

    replay = other_rules.open(file)
    for difference in replay.differences():
        before = [decision.action for decision in difference.recorded]
        after = [decision.action for decision in difference.replayed]
        print(f"  at {difference.at_ms - replay.start_ms} ms, {before} becomes {after}")
        if difference.diverges:
            break  # What the visitor did next was a response to the recorded avatar.

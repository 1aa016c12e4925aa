"""One log line a turn. It never holds the visitor's words."""

import structlog

from avatar.telemetry.turns import TimedTurn, TurnObserver


class TurnLog(TurnObserver):
    def turn_ended(self, turn: TimedTurn) -> None:
        structlog.get_logger().info(
            "turn",
            trace_id=turn.trace_id,
            session=turn.commit.session,
            rule=turn.commit.rule,
            action=turn.commit.action,
            ladder_level=turn.level or None,  # `level` is the log's own.
            reply_ms=turn.reply_ms,
            **{f"{stage}_ms": took_ms for stage, took_ms in turn.stages_ms.items()},
        )

"""Refusals that several of a room's rules give."""

from velha_protocol.replies import Code, Reason, Refusal


def not_allowed(reason: Reason, message: str, retry_after: int | None = None) -> Refusal:
    return Refusal(Code.NOT_ALLOWED, message, retry_after=retry_after, reason=reason)


NOT_PLAYING = Refusal(Code.NOT_PLAYING, "No game is in play.")
COMPUTER_ONLY = not_allowed(Reason.COMPUTER_ONLY, "That is only for games against the computer.")
UNKNOWN_VARIANT = Refusal(
    Code.UNKNOWN_VARIANT, "This room plays a game that your Velha does not know. Upgrade Velha."
)

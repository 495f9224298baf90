"""How each front end's user can follow the advice that ends a message."""

from collections.abc import Mapping

from eventb.advice import Advice

FLAGS = {
    Advice.TIMEOUT: "--timeout",
    Advice.BUDGET: "--budget",
    Advice.COPY: "--out DIR",
    Advice.THEORIES: "--theories DIR",
}
IN_CHAT = FLAGS | {Advice.COPY: "/save DIR"}


def with_means(message: str, means: Mapping[Advice, str] = FLAGS) -> str:
    """The message, then the flag or command for its advice if it has any."""
    return message + "".join(f" ({means[each]})" for each in Advice if message.endswith(each))

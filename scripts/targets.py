"""Prints a measured share beside its target."""


def report(name, hits, total, *, at_least=0.0, at_most=1.0):
    """Whether the target is met."""
    met = total > 0 and at_least <= hits / total <= at_most
    target = f"at most {at_most:.0%}" if at_most < 1 else f"at least {at_least:.0%}"
    target = "" if (at_least, at_most) == (0, 1) else target
    line = f"{name:44}{hits:5} of {total:<5}{hits / max(total, 1):7.1%}  {target}"
    print(line.rstrip() if met else f"{line}  MISSED", flush=True)
    return met

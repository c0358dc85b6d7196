"""Draw chains as bars of coloured regions."""

import re
from collections.abc import Sequence
from html import escape

from pscpred import CLASSES
from pscpred.methods.regions import Region, read_chains

# Okabe and Ito's colours for the classes stay distinct under the common forms of colour blindness.
COLOURS = dict(zip(CLASSES, ("#D55E00", "#0072B2", "#009E73", "#CC79A7"), strict=True))
COLOURS |= {"membrane": "#E69F00", "signal": "#5D3A9B", "disordered": "#8C8C8C"}
_SYMBOLS = dict(zip(CLASSES, ("α", "β", "α/β", "α+β"), strict=True))  # noqa: RUF001
_STATES = {  # a run of helix is an open box, and a run of strand a thin bar
    b"\x00{4,}": 'y="40" height="12" fill="none" stroke="currentColor"',
    b"[\x01\x02]{2,}": 'y="44" height="4"',
}


def chain_bar(sequence: str, regions: Sequence[Region]) -> str:
    """Return inline SVG: a checked sequence's regions, over its predicted helices and strands.

    It fills the width of its container, and takes its ink from the text around it.
    """

    def across(start: int, stop: int) -> str:
        return f'x="{start / len(sequence):.3%}" width="{(stop - start) / len(sequence):.3%}"'

    shapes = ['<rect y="25" width="100%" height="2" opacity=".5"/>']
    for region in regions:
        start, end, label, _ = region
        place, colour = across(start - 1, end), COLOURS.get(label, "currentColor")
        shapes.append(
            f'<svg {place}><title>{escape(str(region))}</title><rect y="17" width="100%" '
            f'height="18" rx="9" fill="{colour}"/><text x="50%" y="12" text-anchor="middle">'
            f"{_SYMBOLS.get(label, '')}</text></svg>"
        )
    states = read_chains([sequence])[0].reading.states.argmax(axis=1).astype("B").tobytes()
    for pattern, look in _STATES.items():
        shapes += [f"<rect {across(*run.span())} {look}/>" for run in re.finditer(pattern, states)]
    return (
        '<svg width="100%" height="68" fill="currentColor" font-size="13" role="img" '
        f'aria-label="{escape("; ".join(map(str, regions)))}">{"".join(shapes)}<text y="66">1'
        f'</text><text x="100%" y="66" text-anchor="end">{len(sequence):,}</text></svg>'
    )


def legend() -> str:
    """Return HTML that explains the colours and shapes of :func:`chain_bar`."""
    keys = {name: f'y="38" height="16" rx="8" fill="{colour}"' for name, colour in COLOURS.items()}
    keys |= zip(("helix", "strand"), _STATES.values(), strict=True)
    return " ".join(
        '<span style="white-space:nowrap;margin-right:.7em"><svg width="22" height="16" '
        f'viewBox="0 38 22 16" fill="currentColor"><rect x="1" width="20" {look}/></svg> '
        f"{name}</span>"
        for name, look in keys.items()
    )

import numpy as np


def pool(states: np.ndarray) -> dict[str, np.ndarray]:
    """Summarise one layer's L x width output in ways that do not depend on L.

    Each residue is standardised first, so that a few huge activations cannot swamp the rest.
    """
    scaled = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
    thirds = np.array_split(scaled.repeat(3 if len(scaled) < 3 else 1, axis=0), 3)
    return {
        "mean": scaled.mean(0),
        "spread": scaled.std(0),
        "thirds": np.concatenate([third.mean(0) for third in thirds]),
    }

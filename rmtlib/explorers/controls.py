"""Create the widget that controls one argument of a drawing function."""

import inspect
from typing import Any

import ipywidgets as widgets
import numpy as np

SLIDER_TYPES = (widgets.IntSlider, widgets.FloatSlider, widgets.FloatLogSlider)
MAX_DECIMALS = 12  # hides the rounding error of a step such as 3 * 0.1


def create_control(name: str, specification: Any, default: Any, continuous_update: bool) -> Any:
    """Create the control for argument `name` from a `specification` as `explore` documents it."""
    has_default = default is not inspect.Parameter.empty
    label, abbreviation = _split_label(specification)
    if isinstance(abbreviation, tuple) and isinstance(default, float):
        abbreviation = tuple(map(float, abbreviation))
    if isinstance(abbreviation, widgets.ValueWidget):
        control: Any = abbreviation
        if has_default:
            control.value = default
    else:
        control = widgets.interactive.widget_from_abbrev(abbreviation, default)
        if isinstance(control, widgets.FloatSlider):
            decimal_count = max(_count_decimals(control.min), _count_decimals(control.step))
            control.readout_format = f".{decimal_count}f"
    if control is None:
        raise TypeError(
            f"the control {name!r} must be like (label, low, high, step), got {specification!r}"
        )
    if has_default and control.value != default:
        raise ValueError(
            f"the control {name!r} must include draw's default {default!r}, got {specification!r}"
        )
    control.description = label or name
    control.indent = False
    control.continuous_update = continuous_update and not isinstance(control, widgets.Text)
    return control


def _split_label(specification: Any) -> tuple[str, Any]:
    """Split `specification` into its label, which may be empty, and an ipywidgets abbreviation."""
    is_sequence = isinstance(specification, tuple) and len(specification) > 1
    if not (is_sequence and isinstance(specification[0], str)):
        return getattr(specification, "description", ""), specification
    label, *arguments = specification
    return label, arguments[0] if len(arguments) == 1 else tuple(arguments)


def _count_decimals(value: float) -> int:
    """Count the digits after the decimal point of `value`."""
    text = np.format_float_positional(value, MAX_DECIMALS, trim="-")
    return len(text.partition(".")[2])

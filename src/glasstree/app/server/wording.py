"""Messages in the words of the form. Elsewhere they name arguments and flags."""

import re
from typing import Any

from glasstree.app.server.controls import BY_NAME
from glasstree.errors import GlasstreeError, Unclear

# Quoted text is the user's own, and stays as it is.
_QUOTED = r"""(?<!\w)(?P<quoted>'[^']*'|"[^"]*"|“[^”]*”)|"""
_NAMES = "|".join(BY_NAME)
_SETTING = re.compile(
    rf"""{_QUOTED}\b(?P<verb>([Pp]ass|[Uu]se|[Ss]et) )?(?P<name>{_NAMES})="""
    r"""(?P<value>"\w+"|'[^']*'|\d+)( or --[\w-]+ \w+)?"""
)
# Options whose names are no plain English, or are meant where they stand.
_OPTION = re.compile(
    rf"{_QUOTED}\b(?P<name>[a-z]+(_[a-z]+)+|(?<=use )by|(?<=out of )features|features(?= names)"
    rf"|^({_NAMES})(?= (must|is|on|names|had) )|y(?= has | seems|,))\b"
)
# Advice that only a programmer, or whoever started the server, can follow.
_BEYOND_THE_FORM = re.compile(
    rf"{_QUOTED}(?<=[.?]) [A-Z][^.']*( --[a-z]|ass a function|ass that class)[^.]*\."
)


def in_the_forms_words(message: str) -> str:
    message = _SETTING.sub(lambda found: found["quoted"] or _setting(found), message)
    message = _BEYOND_THE_FORM.sub(lambda found: found["quoted"] or "", message)
    return _OPTION.sub(lambda found: found["quoted"] or _label(found["name"]), message)


def problem(error: GlasstreeError) -> dict[str, Any]:
    """What went wrong, and the controls that it `asks` for."""
    if not isinstance(error, Unclear):
        return {"message": in_the_forms_words(str(error)), "asks": []}
    remedy = " or ".join(map(_label, error.options))
    # Python's own account of a bad byte means nothing here.
    cause = re.sub(r" \('[\w-]+' codec .*\)\.$", ".", error.cause)
    return {"message": f"{cause.removesuffix('.')}. Set {remedy} below.", "asks": error.options}


def _label(name: str) -> str:
    control = BY_NAME.get("target" if name == "y" else name)
    return f"“{control.label}”" if control else name


def _setting(found: re.Match[str]) -> str:
    name, value, verb = found["name"], found["value"].strip('"'), found["verb"]
    value = dict(BY_NAME[name].choices).get(value, value)
    if not verb:
        return f"{_label(name)} set to {value}"
    return f"{'Set' if verb[0].isupper() else 'set'} {_label(name)} to {value}"

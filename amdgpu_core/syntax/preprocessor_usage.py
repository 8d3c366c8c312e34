"""Detects whether the C preprocessor could change a source."""

import os
import re
from collections.abc import Iterable

from amdgpu_core.support.native import Text

_DIRECTIVES = rb"define|undef|include|include_next|import|if|ifdef|ifndef|elif|else|endif|error|warning|pragma|line"
_USAGE_PATTERNS = (rb"#[ \t]*(?:%s)\b" % _DIRECTIVES, rb"\\[ \t]*\n", rb"__\w+__\b", rb"_(?:LP64|Pragma)\b")
"""Each starts with a literal, which makes a search many times faster than one for their alternation."""


def needs_preprocessor(text: Text, macro_names: Iterable[str] = ()) -> bool:
    patterns = [*_USAGE_PATTERNS, *(rb"%s\b" % re.escape(os.fsencode(name)) for name in macro_names)]
    return any(re.search(pattern, text) for pattern in patterns)

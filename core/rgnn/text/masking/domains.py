"""The parts of a domain name, as patterns for folded text."""

LABEL = "[a-z0-9é][a-z0-9é-]{0,62}+"
WORD_END = "(?![a-z0-9é])"

COM = f"(?:com|net|org|edu|gov|biz){WORD_END}"
COUNTRY = (
    "(?:a[eiru]|b[gr]|c[achlnoz]|d[ek]|e[esu]|f[imr]|g[dglry]|h[kru]|i[elor]|jp|k[erz]|l[tuvy]|mx"
    f"|n[glz]|p[ehklt]|r[ou]|s[egk]|t[hkrw]|u[ak]|vn|ws|xyz|za){WORD_END}"
)
WORDLIKE = (
    "(?:am|app|at|be|blog|club|dev|id|in|info|is|it|link|live|me|my|no|online|page|shop|site|so"
    f"|store|to|top|tv|us){WORD_END}"
)
"""Endings that are as likely to be the next word after a full stop, as in "good.so"."""

ENDING = f"(?:{COM}|{COUNTRY}|{WORDLIKE})"
SPELLED_DOT = r"(?: ?[\[({<] ?(?:dot|punto|\.) ?[\])}>] ?| dot | punto )"

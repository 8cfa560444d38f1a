"""Replaces secrets and personal details with stand-ins of the same shape.

Stand-ins are numbered in the order in which the details are met. So one detail always gets one stand-in, and nothing
of it can be worked out from that.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from toolselect.core.json_values import map_texts
from toolselect.wording import count, listing

NOT_DETECTED = "names, postal addresses, or secrets that look like ordinary words"

# Thai, Japanese, Chinese and Korean put no space between a detail and the next word. So they must count as its edge,
# which is also why several patterns here take only ASCII for a word's characters.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_IN_A_MAILBOX = rf"(?:[^\W{_UNSPACED}]|[.+-])"
_KNOWN_SECRET = re.compile(
    r"""
      -----BEGIN[ A-Z]*PRIVATE[ ]KEY-----[^-]*(?:-----END[ A-Z]*PRIVATE[ ]KEY-----)?
    | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*                                 # a JSON web token
    | \b(?:sk|pk|rk|gsk|xai|csk|hf|npm|pypi|whsec|glpat|gh[pousr]|github_pat|xox[a-z])[-_](?=[\w-]{0,99}\d)[\w-]{16,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
    | \bAIza[\w-]{30,}
    | \bya29\.[\w.-]{20,}
    """,
    re.VERBOSE | re.ASCII,
)
_NAMED_SECRET = re.compile(
    r"""(?P<lead>
        (?a:\b)(?:Bearer|Basic)[ ]
      | ://[^\s/:@]{1,99}:(?=[^\s/@]{1,200}@)
      | (?:password|passwd|secret|token|api[ _-]?key|access[ _-]?key)\\?["']?[ ]?(?:[:=]|[ ]is)[ ]?\\?["']?
    )(?P<value>[^\s"'\\,;&@<>{}()]{6,})""",
    re.VERBOSE | re.IGNORECASE,
)
_NAME_IN_CODE = re.compile(r"(?:[A-Z]?[a-z]{2,}[_./\[-]?){1,6}+|OAuth2")
_SECRET_KEY = re.compile(r"(?i)(password|passwd|secret|(api|access|private|auth|refresh)[_-]?(key|token))$")
# In a log's arguments and results, a key says what its value is. In a tool's schema it does not.
_SECRET_KEY_IN_LOG = re.compile(r"(?i)(^|[_-])(token|authorization|cookie|passphrase|passcode|pwd|pin|cvv|cvc|otp)$")
_PHONE_KEY = re.compile(r"(?i)phone|mobile|msisdn|whatsapp|(^|_)(tel|fax|cell)($|_)")
_PHONE_VALUE = re.compile(r"\+?\(?\d(?:[ ()./-]{0,2}\d){6,14}")
_STAND_IN = re.compile(r"person\d+@example\.com|masked-secret-\d+|\+1\d{10}|400000\d{10}")
_SHORTEST_REPEATED_SECRET = 4
_EMAIL = re.compile(
    rf"(?:(?<!{_IN_A_MAILBOX}){_IN_A_MAILBOX}{{1,64}}|(?<![\w.+-])[\w.+-]{{1,64}}(?<=[{_UNSPACED}]))@"
    rf"(?:[\w-]{{1,63}}\.){{1,8}}(?:[^\W\d_{_UNSPACED}]{{2,24}}(?![^\W{_UNSPACED}])|[{_UNSPACED}]{{2,24}})"
)
_EXAMPLE_ADDRESS = re.compile(r"(?i)[@.](example\.(com|org|net)|example|invalid|test)$")
_CARD = re.compile(r"(?a:(?<![\w.-]))[2-6]\d{3}(?:[ -]?\d){9,15}(?a:(?![\w-]))")
_DIGITS_OF_A_PHONE = re.compile(r"\d(?:[\s().-]{0,3}\d){6}")
_INTERNATIONAL_PHONE = re.compile(r"(?a:(?<![\w+]))\+[1-9](?:[ ().-]{0,2}\d){7,20}")
_AMERICAN_PHONE = re.compile(r"(?<![\w.-])(?:1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?![\w-])", re.ASCII)
_JAPANESE_PHONE = re.compile(r"(?<![\w.-])(?=[\d-]{12})0[1-9]\d{0,3}-\d{1,4}-\d{4}(?![\w-])", re.ASCII)
_ID = re.compile(r"(?i)(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,})(?![0-9a-z])")
_HOME = re.compile(r"(?a:(?<![\w.]))(?:/home/|/Users/|[A-Z]:\\{1,2}Users\\{1,2})[\w.-]*\w")
_PLURALS = {"e-mail address": "e-mail addresses"}
# Numbers with no country code are tried as those of these countries.
_PHONE_REGIONS = ("US", "GB", "DE", "FR")


class Masker:
    """Masks many texts consistently, and counts what it found."""

    def __init__(self, *, secrets: Iterable[str] = (), is_source_text: bool = False, earlier_text: str = "") -> None:
        """`secrets` are values that are known to be secret, whatever they look like.

        In the texts of a program, addresses at example.com stay, and ids go. In a log, a case may depend on an id.
        The stand-ins in `earlier_text` stand for other details, and are not used again.
        """
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._is_source_text = is_source_text
        self._stand_ins: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._made: set[str] = set()
        self._taken = set(_STAND_IN.findall(earlier_text))
        self._numbers: Counter[str] = Counter()
        self._met_secrets: set[str] = set()

    @property
    def found(self) -> Counter[str]:
        """How many different details of each kind were masked."""
        return Counter({kind: len(stand_ins) for kind, stand_ins in self._stand_ins.items()})

    @property
    def summary(self) -> str:
        """A sentence or two for the user."""
        kinds = [count(number, kind, _PLURALS.get(kind)) for kind, number in self.found.items()]
        masked = f"Masked {listing(kinds)}." if kinds else "Found nothing to mask."
        return f"{masked} toolselect cannot detect {NOT_DETECTED}."

    def conversation(self, value: Any) -> Any:
        """As `value`. A secret that is recognized in one place is also masked wherever else it stands."""
        self._met_secrets.clear()
        value = self.value(value)
        secrets = [secret for secret in self._met_secrets - self._made if len(secret) >= _SHORTEST_REPEATED_SECRET]
        if not secrets:
            return value
        longest_first = "|".join(map(re.escape, sorted(secrets, key=len, reverse=True)))
        pattern = re.compile(rf"({_STAND_IN.pattern})|(?<![^\W_{_UNSPACED}])(?:{longest_first})(?![^\W_{_UNSPACED}])")
        return map_texts(value, lambda text: pattern.sub(lambda match: match[1] or self._secret(match[0]), text))

    def value(self, value: Any, key: str = "") -> Any:
        """JSON with every text in it masked. `key` is the one under which it stands."""
        if isinstance(value, dict):
            return {self._key(name): self.value(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, key) for item in value]
        if not self._is_source_text and type(value) in (str, int) and value != "":
            return self._logged_value(value, key)
        return self._scalar(value, key)

    def _scalar(self, value: Any, key: str) -> Any:
        if isinstance(value, str):
            return self._secret(value) if value and _SECRET_KEY.search(key) else self.text(value)
        if isinstance(value, int) and _CARD.fullmatch(str(value)):
            return int(_CARD.sub(self._card, str(value)))
        return value

    def _logged_value(self, value: str | int, key: str) -> Any:
        written = str(value)
        if _SECRET_KEY.search(key) or _SECRET_KEY_IN_LOG.search(key):
            return self._secret(written)
        if _PHONE_KEY.search(key) and _PHONE_VALUE.fullmatch(written):
            # The usual way first, so that it gets the stand-in that it has in a sentence.
            in_words = self.text(f"phone {written}").removeprefix("phone ")
            return in_words if in_words != written else self._phone(written)
        if not written.lstrip().startswith(("{", "[")):
            return self._scalar(value, key)
        # JSON in a text has keys too, and escapes that would hide a detail.
        try:
            inner = json.loads(written, object_pairs_hook=_without_repeated_keys)
            masked = self.value(inner)
            rewritten = json.dumps(masked, ensure_ascii=False).encode().decode()
        except (ValueError, RecursionError):
            return self.text(written)
        return written if masked == inner else rewritten

    def text(self, text: str) -> str:
        for secret in self._secrets:
            if secret in text:
                text = text.replace(secret, self._secret(secret))
        text = _KNOWN_SECRET.sub(lambda match: self._secret(match[0]), text)
        text = _NAMED_SECRET.sub(self._named_secret, text)
        if "@" in text:
            text = _EMAIL.sub(self._email, text)
        text = _HOME.sub("/home/user", text)
        if self._is_source_text:
            text = _ID.sub(self._id, text)
        if _DIGITS_OF_A_PHONE.search(text):
            text = self._phones(_CARD.sub(self._card, text))
        return text

    def _key(self, name: str) -> str:
        return _EMAIL.sub(self._email, name) if self._is_source_text else self.text(name)

    def _stand_in(self, kind: str, detail: str, make: Callable[[int], str]) -> str:
        if detail in self._made:
            return detail
        stand_ins = self._stand_ins[kind]
        if detail not in stand_ins:
            self._numbers[kind] += 1
            while make(self._numbers[kind]) in self._taken:
                self._numbers[kind] += 1
            stand_ins[detail] = make(self._numbers[kind])
            self._made.add(stand_ins[detail])
        return stand_ins[detail]

    def _secret(self, secret: str) -> str:
        self._met_secrets.add(secret)
        return self._stand_in("secret", secret, "masked-secret-{}".format)

    def _named_secret(self, match: re.Match[str]) -> str:
        value = match["value"].rstrip(".")
        if "://" not in match["lead"] and self._is_prose(value.strip("`*[]:!?."), match["lead"]):
            return match[0]
        return match[0].replace(value, self._secret(value))

    def _is_prose(self, value: str, lead: str) -> bool:
        """As in "a token is required". A tool's description may name an argument there, too."""
        if re.fullmatch(r"[A-Za-z][a-z-]*|\$?[A-Z_]+", value):
            return True
        may_be_a_name = self._is_source_text and not lead.casefold().startswith("pass")
        return may_be_a_name and _NAME_IN_CODE.fullmatch(value) is not None

    def _email(self, match: re.Match[str]) -> str:
        if _EXAMPLE_ADDRESS.search(match[0]) and self._is_source_text:
            return match[0]
        return self._stand_in("e-mail address", match[0].casefold(), "person{}@example.com".format)

    def _id(self, match: re.Match[str]) -> str:
        form = "00000000-0000-4000-8000-{:012}" if "-" in match[0] else f"{{:0{len(match[0])}}}"
        return self._stand_in("id", match[0], lambda number: "a" + form.format(number)[1:])

    def _card(self, match: re.Match[str]) -> str:
        digits = re.sub(r"\D", "", match[0])
        if _luhn_sum(digits) % 10:
            return match[0]
        return self._stand_in("card number", digits, _card_number)

    def _phone(self, international: str) -> str:
        return self._stand_in("phone number", re.sub(r"[^+\d]", "", international), _phone_number)

    def _phones(self, text: str) -> str:
        # Its tables take a while to load, and most texts have no number.
        import phonenumbers

        def mask_international(match: re.Match[str]) -> str:
            # The library passes over a number that other digits follow, so each shorter run is tried too.
            ends = [group.end() for group in re.finditer(r"\d+", match[0])]
            for end in reversed(ends):
                if phonenumbers.is_possible_number_string(match[0][:end], "ZZ"):
                    return self._phone(match[0][:end]) + match[0][end:]
            return match[0]

        text = _INTERNATIONAL_PHONE.sub(mask_international, text)
        text = _AMERICAN_PHONE.sub(lambda match: self._phone("+1" + re.sub(r"\D", "", match[0])[-10:]), text)
        text = _JAPANESE_PHONE.sub(lambda match: self._phone("+81" + match[0][1:]), text)
        for region in _PHONE_REGIONS:
            for match in reversed(list(phonenumbers.PhoneNumberMatcher(text, region, phonenumbers.Leniency.POSSIBLE))):
                before = text[max(0, match.start - 40) : match.start]
                if _is_written_as_a_phone(
                    match.raw_string, before, is_valid=phonenumbers.is_valid_number(match.number)
                ):
                    number = phonenumbers.format_number(match.number, phonenumbers.PhoneNumberFormat.E164)
                    text = text[: match.start] + self._phone(number) + text[match.end :]
        return text


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The first value of a repeated key would never be looked at."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("A key is repeated.")
    return mapping


def _is_written_as_a_phone(written: str, before: str, *, is_valid: bool) -> bool:
    """Order numbers and dates are runs of digits too, and a case may depend on them."""
    if re.fullmatch(r"\d{1,4}[./-]\d\d?[./-]\d{1,4}( .*)?", written):
        return False
    if re.search(r"(?i)(phone|mobile|cell|tel|fax|call|text|whatsapp)\w*\W{0,5}(\w+\W{1,3}){0,2}$", before):
        return len(re.sub(r"\D", "", written)) >= 7 and "order" not in before[-20:].casefold()
    return is_valid and written.startswith(("0", "(0")) and " " in written


def _phone_number(number: int) -> str:
    """In North America, 555-0100 to 555-0199 belong to no one."""
    return f"+1{201 + number // 100}55501{number % 100:02}"


def _card_number(number: int) -> str:
    start = f"400000{number:09}"
    return f"{start}{-_luhn_sum(start + '0') % 10}"


def _luhn_sum(digits: str) -> int:
    total = 0
    for position, digit in enumerate(reversed(digits)):
        total += sum(divmod(int(digit) * (1 + position % 2), 10))
    return total

"""Conditions without a number: flags, categories, missing cells, "no children" and "high rent"."""

from collections.abc import Iterator, Sequence

from assistant.understanding.tables.conditions import Condition, Test, denial_before, tidy
from assistant.understanding.tables.english import BE, HAVE, SOMEBODY, is_plain
from assistant.understanding.tables.mentions import Mention, candidates, likeliest
from assistant.understanding.tables.message import Message, Role
from assistant.understanding.tables.names import Hits
from assistant.understanding.tables.naming import Of
from xai_engine.tables.columns import Kind

_IS = rf"(?:(?:{BE}|=|:|equals?|equal to|set to|to|of|value|status|flag|column) )*"
_YES, _NO = (
    r"yes|true|y|on(?! [a-z])",
    r"no(?! [a-z]+s?\b(?<!and)(?<!what)(?<!how)(?<!why))|false|n|off",
)
_MISSING = (
    r"missing|unknown|blank|empty|null|nan|na|n / a|absent|unrecorded|not (?:known|recorded|given)"
)
_HOLDS = (
    rf"(?:with|without|{HAVE}|no|who|not|got|{BE}|among|for|and|or)(?: an?| any| their| her| his)?"
)
_OUTCOME = r"(?:gets?|getting|receiv\w+|grant\w+|giv\w+|denied|refused|(?:approved|apply\w*) for)(?: an?| the)?"
_MATTERS = r"matters?|important|importance|influen\w+|affects?|effects?|impacts?|role|relevant|interact\w*|depends?|weigh\w*|counts? (?:for|more)"
_OF_A_GROUP = rf"(?:for|among|amongst|who|whose|with|without|where|when|if|in|that|{SOMEBODY})(?: (?!than|of|does|is)\S+){{0,3}}"
_KEPT = (
    r"(?:without (?:chang|touch|alter|modify|adjust|us|mov|affect)ing|keep(?:ing|s)?|leav(?:e|ing)"
    r"|hold(?:ing)?|freez(?:e|ing)|(?:not|never) (?:change|touch|alter)|apart from|other than|except"
    r"(?: for)?|besides|aside from)(?: changing)?(?: (?:her|his|their|its|the|my))?"
)
_STAYS = rf"(?:{BE} |stays? |remains? |must stay |held |kept )+(?:fixed|the same|constant|unchanged)|fixed|(?:can|must) not (?:change|be changed)"
_HIGH, _LOW = (
    r"high|higher|large|big|elevated|long|many|above average",
    r"low|lower|small|short|few|below average",
)
_NEAR = 4


class Values:
    def __init__(self, message: Message, hits: Sequence[Hits]) -> None:
        self._message, self._hits = message, hits
        self._weighs = message.has(_MATTERS)

    def fixed(self) -> Iterator[str]:
        """Columns to leave alone, as in "without changing her rent or job"."""
        message, last = self._message, None
        if not message.has(r"chang\w+|flip\w*|fixed|same|constant|alone|keep\w*|touch\w*|alter\w*"):
            return
        columns = [
            m
            for m in candidates(message, self._hits)
            if m.name.of is Of.COLUMN and (m.is_clear or m.is_telling and not m.plain)
        ]
        for mention, *_ in likeliest(columns):
            lead = message.before(mention.start, _KEPT)
            joint = message.before(
                mention.start, r"(?:, )?(?:and|or|nor|,)(?: her| his| their| the)?"
            )
            trail = message.after(mention.end, _STAYS)
            if (lead or trail or last == mention.start - joint) and not message.after(
                mention.end, r"(?:\S+ ){0,2}N"
            ):
                message.claim(mention.span, Role.COLUMN)
                last = mention.end
                yield mention.name.column.name

    def conditions(self, surest: bool) -> Iterator[Condition]:
        """`surest` leaves out whatever may yet turn out to belong to an amount."""
        self._every = list(candidates(self._message, self._hits))
        for tied in likeliest([mention for mention in self._every if self._is_meant(mention)]):
            mention = tied[0]
            if not all(map(self._message.is_free, mention.places)) or (
                surest and not self._is_sure(mention)
            ):
                continue
            found = None
            if mention.name.of is Of.LEVEL:
                found = self._category(tied)
            elif mention.name.of is Of.COLUMN:
                found = (
                    self._missing(mention)
                    or self._flag(mention)
                    or (None if surest else self._vague(mention))
                )
            if found:
                self._message.claim(found.places, Role.FILTER)
                yield found

    def _is_meant(self, mention: Mention) -> bool:
        message, name = self._message, mention.name
        if name.of is Of.LEVEL:
            if any(hit.denies for hit in mention.hits.values()):
                return False
            if self._column_beside(mention):
                return mention.is_whole or not mention.plain
            last = mention.hits.get(len(name.words) - 1)
            is_head = (
                last is not None
                and last.strength == 1
                and all(other.of is Of.LEVEL for other in self._hits[mention.end - 1])
            )
            if mention.plain:
                return mention.is_exact and (
                    len(mention.places) > 1
                    and message[mention.start] != "N"
                    or self._describes_somebody(mention)
                )
            numbered = any(word[0].isdigit() for word in name.words)
            return mention.is_whole or (not numbered and (mention.is_clear or is_head))
        if name.answers and mention.plain:
            return mention.is_whole and (
                len(mention.places) > 1 or self._describes_somebody(mention)
            )
        denied = (
            name.denies
            and mention.coverage > 0.5
            and message.before(mention.start, "no|without(?: an?| any)?")
        )
        return mention.is_clear or bool(denied)

    def _describes_somebody(self, mention: Mention) -> bool:
        """For a value that is also a common word, such as "single" or "job"."""
        message, word = self._message, self._message[mention.start]
        if word in {"N", "NTH"} or len(word) < 3 or word in {"yes", "none", "other", "unknown"}:
            return False
        if message.after(mention.end, rf"{_IS}(?:{_YES}|{_NO})|[=:] N"):
            return True
        if mention.name.of is Of.LEVEL and word not in {"single", "guy", "guys", "own"}:
            return bool(message.before(mention.start, rf"(?:who|that) {BE}(?: not)?"))
        following = message[mention.end]
        if message.after(mention.end, SOMEBODY) or (
            following.isalpha() and not is_plain(following)
        ):
            return not message.before(
                mention.start, r"every|each|their|your|its|her|his|my|good|a(?= )"
            ) and not message.after(mention.end, "row|point|instance|case|sample|example")
        asks_on = is_plain(following) and not message.after(
            mention.end,
            r"and|or|with|who|to|that|but|in|for|have|get|is|are|were|was|be|would|will|what|how|why|over|under|more|less|do|does",
        )
        return bool(message.before(mention.start, _HOLDS)) and not asks_on or word == "singles"

    def _is_sure(self, mention: Mention) -> bool:
        message = self._message
        if mention.name.of is Of.LEVEL and self._column_beside(mention):
            return mention.is_whole and not message.before(
                mention.start, "than|over|under|above|below|[<>]=?"
            )
        if mention.name.threshold:
            return any(hit.whole for hit in mention.hits.values())
        numeric = [
            {
                name
                for name in self._hits[at]
                if name.threshold or name.column.kind in {Kind.NUMBER, Kind.DATE}
            }
            for at in mention.places
        ]
        counted = message.has("N|DATE", max(mention.start - 6, 0), mention.end + 6)
        return mention.is_whole and not (counted and all(numeric))

    def _column_beside(self, level: Mention) -> Mention | None:
        message = self._message
        reach = _NEAR if not level.plain else 0
        for other in self._every:
            if (
                other.name.of is Of.COLUMN
                and other.name.column is level.name.column
                and (other.is_telling or other.is_clear)
            ):
                linked = message.after(other.end, rf"{_IS}(?:not |an? |the |!= |\S+ or )?\S+") - 1
                follows = 0 <= level.start - other.end <= max(reach, linked)
                if follows or 0 <= other.start - level.end <= reach // 2:
                    return other
        return None

    def _is_only_named(self, mention: Mention) -> bool:
        """As in "does smoking matter?", which asks about the column and picks no rows."""
        message = self._message
        if message.before(
            mention.start, r"(?:by|per|without the|average|mean|distribution of|values of)(?: the)?"
        ):
            return mention.name.of is Of.COLUMN and not message.after(mention.end, SOMEBODY)
        if message.after(mention.end, r"column|feature|variable|flag|field|attribute|vote|voter"):
            return not message.after(mention.end + 1, rf"{_IS}(?:{_YES}|{_NO}|N)")
        grouped = message.before(mention.start, _OF_A_GROUP) or message.after(mention.end, SOMEBODY)
        plural = message[mention.end - 1].endswith(("ers", "men", "ales"))
        return self._weighs and not grouped and not plural

    def _category(self, tied: Sequence[Mention]) -> Condition | None:
        levels = [mention for mention in tied if mention.name.of is Of.LEVEL]
        mention = next((level for level in levels if self._column_beside(level)), levels[0])
        column, beside = mention.name.column, self._column_beside(mention)
        if self._is_only_named(mention) and not beside:
            return None
        places = {*mention.span, *(beside.span if beside else ())}
        denial = denial_before(self._message, mention.start) or denial_before(
            self._message, min(places)
        )
        chosen = [level.name.text for level in levels if level.name.column is column]
        if not denial and self._message[mention.start - 1] != "!=":
            options: list[list[Test]] = [[("==", level)] for level in chosen]
            return Condition(column.name, options, places, mention.start, named=bool(beside))
        others = [level for level in column.levels[:4] if level not in chosen]
        setting = ("==", others[0]) if len(others) == 1 else None
        tests: list[Test] = [("!=", level) for level in chosen]
        return Condition(column.name, [tests], {*places, *denial}, mention.start, setting=setting)

    def _missing(self, mention: Mention) -> Condition | None:
        message = self._message
        lead = message.before(
            mention.start,
            rf"(?:{_MISSING})(?: values?| data)?(?: for| in| of| an?| their| the)?|no (?:value|data|entry) (?:for|in)",
        )
        trail = message.after(mention.end, rf"{_IS}(?:not )?(?:{_MISSING})")
        if not (lead or trail) or (lead and not message.is_free(mention.start - lead)):
            return None
        denial = denial_before(message, mention.start - lead)
        denied = bool(denial) or (
            not lead and message.has(rf"not (?:{_MISSING})", mention.end, mention.end + trail)
        )
        places = {*range(mention.start - lead, mention.end + (0 if lead else trail)), *denial}
        return Condition(
            mention.name.column.name, [[("!=" if denied else "==", None)]], places, max(places)
        )

    def _flag(self, mention: Mention) -> Condition | None:
        message, name = self._message, mention.name
        spelled = any(hit.whole for hit in mention.hits.values())
        if not name.answers or self._is_only_named(mention):
            return None
        if not mention.is_whole and message.before(mention.start, _OUTCOME):
            return None
        if name.threshold and not spelled:
            return None
        denial = denial_before(message, mention.start)
        inside = message.has("no|not", mention.start, mention.end)
        holds = (bool(denial) or inside) == (mention.denies != (name.denies and not spelled))
        stated = message.after(mention.end, rf"{_IS}(?:not )?(?:{_YES}|{_NO}|N)")
        last = message.tokens[mention.end + stated - 1]
        if (
            stated
            and last.word == "N"
            and (last.number not in {0, 1} or not message.is_free(mention.end + stated - 1))
        ):
            stated = 0
        if stated:
            says_no = bool(message.after(mention.end + stated - 1, _NO)) or (
                last.word == "N" and not last.number
            )
            holds ^= says_no != (message[mention.end + stated - 2] == "not")
        places = {*denial, *range(mention.start, mention.end + stated)}
        at = mention.end + stated - 1 if stated else mention.start
        return Condition(
            name.column.name, [[("==", name.answers[holds])]], places, at, named=bool(stated)
        )

    def _vague(self, mention: Mention) -> Condition | None:
        message, column = self._message, mention.name.column
        if column.kind is not Kind.NUMBER or column.middle is None:
            return None
        test: Test | None = None
        lead = denial_before(message, mention.start)
        word, grouped = message[mention.start], message.after(mention.end, SOMEBODY)
        if (
            mention.name.is_age
            and word != "age"
            and (grouped or message.before(mention.start, rf"(?:who|that) {BE}|the(?= )"))
        ):
            test = (
                None
                if word in {"aged", "oldest", "youngest"}
                else ("<" if word.startswith("young") else ">", tidy(column.middle))
            )
        elif (
            lead
            and column.low == 0
            and not message.has(r"if|column|vote|feature|ignor\w+|accura\w+|what without")
            or lead
            and message[lead.start] in {"no", "never", "zero"}
        ):
            test = "==", 0
        elif (
            column.low == 0
            and not column.decimals
            and column.middle <= 3
            and not message.after(mention.end, "N")
            and (
                length := message.before(
                    mention.start, rf"(?:{SOMEBODY} with|(?:who|that) {HAVE})(?: any| some| been)?"
                )
            )
        ):
            test, lead = (">", 0), range(mention.start - min(length, 1), mention.start)
        else:
            for op, words in ((">", _HIGH), ("<", _LOW)):
                if length := message.before(
                    mention.start, rf"(?:with|{HAVE}|for|and|or)(?: an?| very)? (?:{words})"
                ):
                    test, lead = (
                        (op, tidy(column.middle)),
                        range(mention.start - length + 1, mention.start),
                    )
        if test is None:
            return None
        return Condition(column.name, [[test]], {*lead, *mention.span}, mention.start)

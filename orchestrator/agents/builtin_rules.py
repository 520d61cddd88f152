"""Finding the standing instructions that a user spelled out."""

import re
from collections.abc import Iterator

MAX_MESSAGE_CHARACTERS = 3000  # Anything longer is mostly pasted.
MAX_RULE_CHARACTERS = 240

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.S)
_PASTED_LINE = re.compile(
    r"\s{4}|\t|\s*(?:[>$❯#|{<\"“]|//|/\*|\d+[:|→]|\[?(?:error|warn\w*|info|debug|hint)\b\]?:?)", re.I
)
_INTRODUCES_A_PASTE = re.compile(
    r"\b(?:says?|said|reads|wrote|output|logs?|error|translate|summari[sz]e|proofread"
    r"|rewrite|quote|text|docs?|readme)\b.{0,40}:\s*",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=[。！？])")
_FILLERS = re.compile(
    r"(?:[-*•]\s+|\d[.)]\s+)?(?:(?:also|and|but|so|oh|ok(?:ay)?|no+|nope|yes|yeah|btw|by the way|please"
    r"|pls|again|ugh|hey|wait"
    r"|stop(?=[,.!])|thanks|great|good|actually|just|fyi"
    r"|one more thing|important|note(?=:)|seriously)\b[\s,:;!.—–-]+)*",
    re.I,
)
_VERB = (
    r"(?:use|run|add|write|keep|put|ask|commit|push|merge|rebase|squash|amend|force|edit|touch|modify|change|delete"
    r"|remove|drop|create|make|call|name|prefix|include|import|export|install|test|check|format|lint|log|print|return"
    r"|raise|throw|catch|handle|wrap|pass|set|store|save|prefer|avoid|follow|reply|answer|respond|explain|show|tell"
    r"|start|end|open|read|update|bump|pin|deploy|build|mock|skip|disable|enable|hard-?code|document|comment|sign"
    r"|sort|indent|quote|validate|verify|confirm|leave|let|give|send|mention|rename|move|generate|work|branch|stick"
    r"|treat|target|tag|spell|round|reach|rely|assume|apply|annotate|type|go|do|be|stage|list|link|split|define)\b"
)
_ORDER = rf"(?:please )?(?:(?:always|never|only|don't|do not) )?{_VERB}"
_LASTING = (
    r"(?:from now on|from here on(?: out)?|going forward|in (?:the )?future|next time|as a rule|by default)"
)
_HERE = r"(?:(?:in|for|on) (?:this|our|my|all(?: of)?(?: my| our)?|every)"
_HERE += r" (?:repo(?:sitor(?:y|ies))?|projects?|code ?base|team)s?)"
_STANDING = re.compile(
    "|".join(
        [
            rf"^(?:you (?:should|must) )?(?:always|never(?: ever)?|(?:don't|do not) ever) (?:\w+ly )?{_VERB}",
            rf"^(?:make sure|be sure|remember) (?:to|you) (?:always|never) {_VERB}",
            rf"^{_LASTING},? (?:{_ORDER}|(?:i want|i'd like|we|you|all|every|no)\b"
            r"|.*\b(?:should|must)\b)",
            rf"^{_HERE},? (?:we |you )?(?:{_ORDER}|.*\b(?:should|must|always|never)\b)",
            rf"^{_ORDER}.*\b(?:from now on|going forward|in (?:the )?future|every time|at all times"
            r"|whenever you)\b",
            rf"^we (?:always|never|only) {_VERB}",
            r"^we (?:don't |do not )?use .*(?:\bhere\b|, (?:not|never) |\bin this (?:repo|project|code))",
            r"^i (?:always|never) (?:want|use|prefer)\b",
            r"^i (?:strongly |generally )?prefer .* (?:over|to|not) ",
            rf"^(?:don't|do not) {_VERB}.* (?:unless i|without (?:asking|checking with|my ))",
            rf"^{_ORDER}[^,]*,? (?:and )?never\b",
            rf"^(?:when(?:ever)?|before|after|if) [^,]{{3,80}}, (?:always|never) {_VERB}",
            r"^(?:remember|keep in mind|rule|convention)(?: that |[:,] )(?!when\b|how\b)",
            r"^(?:以後|以后|今後|今后|從現在|从现在|永遠不要|永远不要|一律)",
        ]
    ),
    re.I,
)
_NOT_LASTING = re.compile(
    r"[?？]|:$|\b(?:for now|right now|this time|today|tonight|yet"
    r"|for this (?:task|pr|one|change|session|commit)|never ?mind"
    r"|kidding|in this (?:session|conversation|chat|function|method))\b"
    # These lean on something that the sentence does not hold.
    rf"|^(?:\S+ ){{0,4}}{_VERB} (?:it|that|this|them|those|these|so)\b(?! (?:repo|project))",
    re.I,
)


def standing_rules(message: str) -> Iterator[tuple[str, str]]:
    """Each rule, and the sentence that it stands in."""
    if len(message) > MAX_MESSAGE_CHARACTERS:
        return
    for line in _FENCED.sub("\n", message).split("\n"):
        if _PASTED_LINE.match(line):
            continue
        own_words, *pasted = _INTRODUCES_A_PASTE.split(line, maxsplit=1)
        for sentence in _SENTENCE_END.split(own_words + ":" if pasted else line):
            rule = _FILLERS.sub("", sentence.strip(), count=1)
            plain = rule.replace("’", "'")
            if (
                8 <= len(rule) <= MAX_RULE_CHARACTERS
                and _STANDING.search(plain)
                and not _NOT_LASTING.search(plain)
            ):
                yield (
                    rule[0].upper() + rule[1:] + ("." if rule[-1].isascii() and rule[-1] not in ".!" else ""),
                    sentence,
                )
        if pasted:
            return

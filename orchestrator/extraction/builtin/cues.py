"""The phrases by which people mark an instruction as lasting, or as not.

They are patterns for lower-case text, left uncompiled since most runs never use them.
"""


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _one_of(phrases: str) -> str:
    """Whole words or phrases, from a list with commas."""
    return rf"\b{_any(*(phrase.strip() for phrase in phrases.split(',')))}\b"


_VERB = _one_of(r"""
    add, amend, annotate, answer, apologi[sz]e, apply, ask, assume, avoid, be, bother, bring, build, bump,
    call, catch, change, check, clean, clear, close, comment, commit, confirm, consider, create, cut, define,
    delete, deploy, disable, do, document, drop, edit, enable, end, explain, export, favou?r, flag, follow,
    force, format, generate, give, go, guess, handle, hard-?code, import, include, indent, inline, install,
    introduce, keep, leave, let, link, lint, list, log, maintain, make, mark, mention, merge, mock, modify,
    move, name, open, pass, paste, pin, prefer, prefix, print, pull, push, put, quote, raise, reach, read,
    rebase, reformat, refrain, regenerate, rely, remind, remove, rename, reply, respond, return, round, run,
    save, say, send, set, show, sign, skip, sort, spell, split, squash, stage, start, stick, stop, store,
    strip, suggest, tag, talk, target, tell, test, throw, touch, treat, type, update, use, validate, verify,
    wait, warn, work, wrap, write
""")
_NO_PLAIN_VERB = _one_of(r"""
    a, an, the, on, in, at, to, and, or, true, false, null, mind, been, seen, heard, had, got, thought, knew,
    saw, did, made, have, need, want, get, see, know, seem, hit, end, forget, happen, again, around, about
""")
_ANY_VERB = rf"(?!{_NO_PLAIN_VERB})[a-z-]{{2,}}(?<!ed)(?<!ing)(?<![^s]s)\b"
_WORK = _one_of(r"""
    prs?, pull requests?, commits?, branch(?:es)?, endpoints?, routes?, functions?, methods?, class(?:es)?,
    modules?, components?, files?, scripts?, tests?, specs?, migrations?, quer(?:y|ies), code, changes?,
    fix(?:es)?, bugfix(?:es)?, features?, dependenc(?:y|ies), deps?, packages?, services?, handlers?, tables?,
    models?, screens?, strings?, errors?, imports?, calls?, names?, messages?, comments?, docs?, secrets?,
    logic, work, releases?, tasks?, tickets?, answers?, repl(?:y|ies), reviews?, commands?, decisions?
""")
_PLACE = _one_of(r"""
    repos?, repositor(?:y|ies), monorepo, projects?, code ?bases?, team, org, company, workspace, solution,
    crate, library, firmware
""")
_YOU = r"\b(?:you|u)\b"
_NOT = r"(?:don'?t|do not)"
_ALWAYS = rf"(?:always|alwasy|allways|never(?: ever)?|nevr|{_NOT} ever)"
_PLEASE = r"(?:(?:please|pls|plz|kindly|just|also|and|but|so|then|tho|let'?s|(?:can|could) (?:you|u)) )*"
_CLAUSE = rf"(?:^|[,;:(—–] ?| - |\b(?:and|but|so) ){_PLEASE}"
_COMMAND = rf"(?:(?:{_ALWAYS}|only|{_NOT}) {_ANY_VERB}|{_VERB}|no (?!longer|idea|need|one)\w)"
_ORDER = _CLAUSE + _COMMAND
_NORM = _one_of(r"""
    should(?! be \w+ing), shouldn'?t, must, mustn'?t, has to, have to, belongs?, lives? (?:in|under|next),
    stays?, gets?, needs?, go(?:es)? (?:in|into|through|thru|via|under|behind|to),
    (?:ships?|starts?|comes?) with
""")
_YOU_DO = rf"{_YOU} (?:ever )?(?:{_VERB}|finish|hit|produce|need|find|see|spot)"

_FROM_NOW_ON = _one_of(r"""
    f(?:ro|or)m now(?: on)?, from this point(?: on| forward)?, henceforth, hereafter, in future, for all time,
    (?:future|later|upcoming|subsequent) (?:sessions?|chats?|conversations?), all future
""")
_LATER = _any(
    _FROM_NOW_ON,
    _one_of(r"""
        from here on(?: out)?, (?:from|as of|beyond) today, starting (?:today|now), next time,
        (?:in|for) the future, in general, generally, at all times, across the board, long[- ]term, for good,
        (?:going|goign|moving) (?:forwards?|fwd)(?! an? | to | with | through | after ), as a default,
        (?:in|to|for|and|or|any) (?:all )?(?:future|later|upcoming|subsequent) (?:work|ones|changes?|tasks),
        any other day, (?:not|or) ever, down the (?:line|road), under any circumstances,
        (?:every|any) (?:day|time) after
    """),
    r"^by default\b",
    r"(?:\bever|\balways|\bforever|(?:^|, )(?:permanently|period|(?:every|each) ?time))\W*$",
    r", (?:ever|always|forever|period|(?:every|each) time)[,:]",
)
_HERE = _any(
    rf"\b(?:in|for|on|across|throughout) (?:this|our|my|every|any|all(?: of)?(?: my| our)?)"
    rf" (?:\w+ )?{_PLACE}",
    rf"\b(?:in|throughout|across|for all) (?:all )?our \w+|\bacross the (?:app|{_PLACE})",
    r"\baround here\b|\b(?:project|repo|team|company|org)[- ]wide\b",
)
_WHATEVER_YOU_DO = _any(
    rf"\b(?:when ?ever|whenver|wherever|(?:any|every|each) ?time) {_YOU_DO}",
    rf"\b(?:any|every|each|all|whatever|anything|everything)\b(?: [\w-]+){{0,3}}"
    rf" (?:{_YOU}|we) (?:ever )?{_VERB}",
    rf"\b(?:if|should) {_YOU}(?:'re)? ever\b",
)

# Each of these says by itself that a rule is being laid down.
DECLARES = _any(
    _FROM_NOW_ON,
    r"\b(?:new|general|blanket|standing|ground|house|hard|golden|ongoing|personal|team|company)"
    r" (?:rules?|instructions?|preference|style|policy|convention|thing)\b(?! (?:to|for the) )",
    r"\b(?:permanent|lasting|standing) (?:rule|instruction|preference|constraint|note|part|request)",
    r"^(?:rule|(?:\w+ )?convention|policy|preference|psa|note to self)\b[^:]{0,30}:",
    r"\b(?:our|my|the) (?:team |project |general )?(?:rule|conventions?|policy|standard|preference)"
    r"(?: here| now)?(?: is\b|:)",
    r"\b(?:that'?s|that is|it'?s|this is) (?:just |been )?(?:a |the |our |my )?"
    r"(?:rule|convention|policy|standard|workflow|deal|preference)\b",
    r"\b(?:make(?: it| that| this)?|get in(?:to)?) (?:an? |the |your )?"
    r"(?:habit (?:of|to)|habit\W*$|reflex|routine\W*$|(?:rule|policy) (?:that|to)|standard practice)",
    rf"{_CLAUSE}(?:remember|memori[sz]e|(?:keep|bear) in mind|{_NOT} forget)"
    r"(?:[:,]| (?:this|that)(?: for|\W*$|[,:])| (?:that )?(?:we|i) (?!\w+ed\b)"
    r"| that .*\b(?:must|should|ha(?:s|ve) to|always|never)\b)",
    r"\b(?:add|put|save|write|note) (?:this |that |it )?(?:to|in) (?:claude|agents|gemini)\.md\b",
    r"\b(?:every|all(?: our)?|any|between|across|future) (?:session|chat|conversation)s?\W*(?:$|[:,])",
    r"(?:\b(?:goes|holds)|\bapplies|^same|^true) (?:for|to) (?:all|any|every)",
    r"\b(?:is|are|been) (?:banned|forbidden|mandatory|off[- ]limits|never (?:ok|okay|acceptable))\b",
    r"\b(?:second|third|fourth|last) time i(?:'?m|'?ve| have| am)? (?:tell|told|say|said|ask)",
    _one_of(r"""
            rule of thumb, as a (?:rule|habit|matter of course), no exceptions, non[- ]?negotiable,
            once and for all, under no circumstances, (?:keep|bear) (?:that|this) in mind, pet peeve,
            (?:your|ur) (?:memory|notes), commit (?:this |that )?to memory, for future reference,
            (?:want|need) you to remember, save this preference, write (?:it|this|that) down,
            (?:how|way) we do (?:it|things), how (?:it works|things work) here, not just (?:now|this time),
            now and forever, definition of done, make (?:it|this) your default, not a one[- ]off,
            for the life(?:time)? of, de agora em diante, vanaf nu, a partir de a(?:hora|gora),
            de ahora en adelante, daqui (?:pra|para) frente, d'ora in poi, ab sofort, ab jetzt, in zukunft,
            dorénavant, désormais, à partir de maintenant, на будущее, впредь, отныне, никогда не \w+й
        """),
    "以後|以后|今後|今后|從現在|从现在|永遠不要|永远不要|一律|これからは|앞으로",
)

# Each of these is general by its form.
_INSTRUCTS = _any(
    rf"(?:^{_PLEASE}|{_YOU} (?:should|must) |(?:sure|reme\w+) (?:to|you) ){_ALWAYS} (?:\w+ly )?{_ANY_VERB}",
    rf"(?:^{_PLEASE}{_COMMAND}.*(?:,| and)|[:;]| so| please| pls) {_ALWAYS} {_VERB}",
    rf"^{_PLEASE}{_VERB}[^,]*, never\b",
    rf"^(?:when(?:ever)?|before|after|if|for) [^,]{{3,80}} {_ALWAYS} {_VERB}",
    rf"{_WHATEVER_YOU_DO}(?!.*\b(?:worse|wrong)\b)",
    rf"^{_PLEASE}(?:when|before|after)"
    rf" (?:{_YOU} \w+(?: \w+)? (?:an?|any|new)|\w+ing (?:an?|any|every)|any|every)\b.* {_VERB}",
    rf"{_ORDER}.* (?:before|after) (?:\w+ing )?(?:any|every|each) {_WORK}",
    r"^when i say\b.*\bmeans?\b|\bunless i (?:say|tell you) otherwise\b",
    rf"^{_PLEASE}(?:ask|check with) me (?:first )?before \w+ing (?:an?|any|new)\b",
    rf"{_WORK} (?:\S+ ){{0,3}}(?:is|are) (?:always|never) \w+ed\b",
    rf"^(?:any|every)thing (?:under|in|that)\b.*(?:{_NORM}|\bcan'?t\b|{_ORDER})",
    rf"^{_PLEASE}no (?:more \S+|\S+ outside)\b.* {_WORK}",
    rf"^(?:\w+ )?we (?:always|never) {_ANY_VERB}",
    rf"{_CLAUSE}we (?:prefer|follow|pin|wrap|name|target|avoid"
    rf"|(?:only|{_NOT}) (?:use|do|write|deploy|mock|commit))"
    r" (?!(?:the|this|that|it|an?|them)\b)",
    rf"\bwe (?:only |{_NOT} )?(?:\w+ )?{_VERB}"
    r".*(?:\bhere(?:\W*$|,)|\banywhere\b|\beverywhere\b|, (?:not|never) )",
    r"\bi (?:always|never|generally|usually) (?:want|prefer|like)\b",
    r"\bi (?:strongly |much |really )?prefer (?!(?:the|this|that|your|option)\b).* (?:over|to|not) ",
    rf"{_CLAUSE}{_NOT} {_VERB}.* (?:unless i|without (?:asking|checking|telling|my ))",
    rf"^{_PLEASE}(?:stop|quit) (?:say|tell|ask|apologi[sz]|end)ing"
    r" (?!(?:it|that|this|the)\b)",
    rf"{_CLAUSE}(?:all|every|each|any|new) (?!the )(?:[\w/.-]+ ){{0,2}}{_WORK} (?:\S+ ){{0,3}}?"
    rf"(?!need ){_NORM}(?! (?:a \d|stuck|lost|pass))",
)
_STATES_A_NORM = _any(
    rf"(?:{_CLAUSE}|{_HERE} |\b(?:we|you|u) )"
    rf"(?:{_ALWAYS}|only|{_NOT}|use|prefer|avoid|follow|stick|keep|no)\b",
    rf"{_NORM}|\b(?:is|are)(?: not|n'?t)? (?:to be|allowed|required|named|stored|written|wrapped|prefixed)\b",
)
_DIRECTS = _any(
    _ORDER,
    rf"^{_LATER},",
    _STATES_A_NORM,
    rf"{_LATER},? {_PLEASE}(?:{_COMMAND}|all\b|every\b)",
    rf"\b(?:we|you|u) {_COMMAND}|\bi(?: want|'?d like| expect)\b",
)
LASTS = _any(
    DECLARES,
    _INSTRUCTS,
    rf"^(?=.*{_LATER})(?=.*{_DIRECTS})",
    # "Fix the typos in this repo" is a task, so with a place a bare order is not enough.
    rf"^(?=.*{_HERE})(?=.*(?:{_STATES_A_NORM}|\bwe {_VERB}))",
)
# All that a sentence such as "Every time." or "In all my projects." says.
WIDENS = _any(DECLARES, _LATER, _HERE, _WHATEVER_YOU_DO)

_PROGRAM = _one_of("app, it, users?, customers?, page, button, function, server, cli, game, bot, form, site")
RULES_OUT = _any(
    r"^(?:why|what|how|is|are|does|do (?:we|you|i)|did|should (?:we|i)|who|which|where)\b",
    r"^(?!(?:can|could) (?:you|u|we agree) ).*(?<! ok)(?<!okay)(?<!with )[?？]",
    rf"{_PROGRAM} (?:should|must|will|always|never)\b",
    _one_of(r"""
            for now, for the (?:moment|time being|next), never ?mind, kidding, might, maybe, someday, suppose,
            at some point, imagine, going to say, what if, my (?:old|last|previous), says, (?<!i )said,
            claim(?:s|ing), insists, not sure, saying (?:that|sorry), wants me, told me, according to
        """),
)
# These mostly mark a bug report or a passing wish, but do not outweigh a declaration.
CASTS_DOUBT = _any(
    r"(?<!not )\b(?:for|in|on) this (?:task|pr|one|change|session|commit|conversation|chat|function"
    r"|method|file|script|branch|run|pass)\b(?! (?:and|or))",
    r"(?<!from )(?<!starting )(?<!not )(?<!beyond )\btoday\b(?! or| and)",
    _one_of(r"""
            this (?:time|once), right now, rn, at the moment, temporar\w+, yet, until, one[- ](?:off|time),
            tonight, used to, wrote, fails, crashes, broken, throws, hangs, happens, i get, we get, apparently
        """),
)

# The rule itself is in the sentence before.
POINTS_BACK = _any(
    rf"^(?:\S+ ){{0,4}}(?:{_VERB}|remember|note)(?: to)? (?:it|that|this|them|those|these|so|one)\b"
    rf"(?! (?:{_PLACE}|we|i|you|for all|(?:an? |your )?\w+ (?:to|that)))(?!.*[:,] \S+ \S+ \S+ \S)",
    rf"^(?:that|that'?s|this|it|it'?s|same|true|applies)\b(?! {_PLACE})",
)

"""The wording with which any field says that something is open. Patterns are over lower-case text."""

DEGREE = (
    r"(?:(?:still|yet|quite|as yet|so far|now|thus far|to date|also|often|very|rather|somewhat|much|far|long|only"
    r"|almost|however|therefore|thus|an? (?:bit|little)|[a-z]+ly),? )*"
)
RANK = (
    r"(?:(?:an?|one|of|the|most|more|and|yet|but|very|[a-z]+ly|great(?:est)?|big(?:gest)?|major|main|key|central|core"
    r"|important|fundamental|crucial|critical|significant|essential|interesting|intriguing|formidable|considerable"
    r"|substantial|persistent|ongoing|active|intense|heated|hot|much|some|basic|natural|old|difficult|hard|complex"
    r"|research|scientific|theoretical|experimental|observational|technical|open|outstanding|long[- ]?standing"
    r"|unsolved|unresolved|unanswered|challenging|remaining|largest|grand|real|huge|serious),? )*"
)
UNSOLVED = r"(?:open|outstanding|long[- ]?standing|unsolved|unresolved|unanswered)"
OPEN_QUESTION = rf"{UNSOLVED},? {RANK}(?:questions?|problems?|issues?|puzzles?|myster(?:y|ies))"
UNKNOWN = (
    r"(?:unclear|unknown|uncertain|elusive|unexplained|unsettled|unresolved|unsolved|undetermined|unidentified"
    r"|unanswered|unconstrained|mysterious|enigmatic|puzzling|obscure|controversial|contentious|debated|disputed"
    r"|un(?:der)?[- ]?(?:explored|studied|investigated|examined)"
    r"|(?:poorly|little|less|ill|incompletely|insufficiently|barely|scarcely|rarely)[- ](?:well[- ])?"
    r"(?:understood|known|constrained|explored|studied|determined|characteri[sz]ed)"
    rf"|(?:not|far from) {DEGREE}(?:been |being )?{DEGREE}(?:well[- ])?"
    r"(?:understood|known|clear|established|settled|explored|elucidated|obvious)"
    r"|to be (?:[a-z]+ly )?(?:understood|established|identified|clarified|elucidated|seen|explained"
    r"|explored|determined)"
    rf"|(?:under|open to|{RANK}(?:matter|subject|topic|source) of) {RANK}(?:debate|controversy)"
    rf"|{RANK}(?:{OPEN_QUESTION}|myster(?:y|ies)|puzzles?|enigma|(?:debated|controversial) (?:issue|topic|question)))"
)
HARD = (
    rf"(?:{RANK}(?:challenges?|challenging(?: {RANK}(?:tasks?|problems?|issue|goal))?"
    rf"|{UNSOLVED} (?:goal|task)|difficult (?:task|problem))|difficult|hard|non-?trivial|lacking)"
)
LITTLE_IS_KNOWN = rf"(?:(?:little|not much|less) (?:is|has been) {DEGREE}(?:known|understood)|much remains unknown)"
# What follows each of these is the thing that is unknown.
NOBODY_KNOWS = (
    r"(?:(?:no|little|lack of)(?: [a-z]+)? (?:consensus|agreement) (?:on|about|as to|regarding)"
    r"|(?:do not|don't)(?: yet| fully| still)* (?:know|understand)"
    r"|(?:lack(?: of)?(?: an?)?(?: [a-z]+)?|limited|little|poor) understanding (?:of|about)"
    r"|(?:little|less|limited|scant) (?:attention|work|research) has (?:been (?:paid|given|devoted|done)|focused)"
    r" (?:to|on)|(?:few (?:studies|works)|little (?:work|research))(?: have| has)?"
    r" (?:investigate|examine|explore|studie|addresse)d?)"
)
KEY = r"(?:major|key|central|main|important|fundamental|crucial|critical|basic|natural|intriguing|interesting)"
KEY_QUESTION = rf"{KEY} (?:questions?|problems?|issues?|goals?)"
STRUGGLES = r"(struggles?|(?:still|often) fails?) to"
AT_ODDS = (
    r"(?:(?:in (?:[a-z]+ )?(?:tension|conflict|disagreement|contradiction)|at odds|inconsistent) with"
    r"|(?:difficult|hard) to (?:reconcile|explain) (?:with|within|by|in)|cannot be explained"
    r"|challenges? (?:the |our )?(?:current|standard|existing)|fails? to (?:reproduce|explain))"
)
# A conflict is a question of research when it sets theory against evidence.
THEORY_OR_EVIDENCE = r"observ|measure|predict|theor|experiment|simulat|standard"
DISCREPANCY = r"(?:discrepanc(?:y|ies)|tension|disagreement) between"
EXAMINES = r"(?:investigate|examine|explore|study|discuss|consider|test)"
CONJECTURE = (
    r"(?:conjecture[ds]?|we (?:speculate|hypothesi[sz]e)|(?:been|was|it is)(?: [a-z]+ly| long)?"
    r" (?:suggested|speculated|hypothesi[sz]ed|claimed|proposed|believed)(?: recently)?|been(?: recently)? argued"
    rf"|{EXAMINES} the (?:possibility|hypothesis|idea|proposal|suggestion|claim)"
    r"|we propose|(?:has|have|recently) (?:proposed|suggested|argued|speculated)) that"
)
# A conjecture only when an abstract opens with it. Later on, it reads a result.
THESIS = r"^(?:we|i|it is)(?: here)? (?:propose|suggest|argue)(?:e?d)? that"
POSSIBILITY = rf"{EXAMINES} the (?:possibility|feasibility) (?:of|to)"
UNDONE = (
    r"(?:(?:has|have)(?: so far| still)? (?:not(?: yet| so far)? been|never been|yet to be)|remains? to be)"
    r" ((?:[a-z]+ly )?(?:observed|detected|measured|reali[sz]ed|achieved|demonstrated|synthesi[sz]ed|derived))"
)
IN_THE_PASSIVE = (
    r"^the ((?:possibility|feasibility|problem|question|origin) [^.]+)"
    r" is (?:[a-z]+ly |also )?(?:discussed|investigated|explored|examined|studied|considered|addressed)"
)
SEEKS_UNDERSTANDING = r"^understanding (?:how|why|what|whether|the (?:[a-z-]+ )?(?:mechanisms?|role))"
TAKES_UP = r"(?:address|tackle|consider|study|investigate|revisit|discuss)\w* the (?:[a-z-]+ )?(?:problem|challenge) of"
CONJECTURED_LINK = (
    r"(?:conjectured? (?:of )?(?:an? |the )?|proposed )(duality|equivalence|correspondence|relation) between"
)
CONJECTURED_TO = r"(?:is|are|has been|have been)(?: [a-z]+ly)? conjectured to"
PROPOSED_AS = (
    r"(?:has|have)(?: long| recently)? been(?: [a-z]+ly)? (?:proposed|suggested|invoked|hypothesi[sz]ed|speculated)"
    r" (?:as|to)"
)
NAMED_PUZZLE = r"(?:puzzle|paradox|conjecture)"
# Not "we solve the ... problem", which is as often an exercise.
NAMED_PROBLEM = (
    r"(?:(?:(?:possible|natural|potential|viable|attractive|promising|new|(?:as|provides?|offers?"
    r"|propose|to) a) solutions? (?:to|of)"
    r"|resolution of|(?:can|may|could|might)(?: [a-z]+ly| also)? solve|resolv(?:e|ing)|light on) the"
    r"|the (?:so-called|famous|notorious|long-?standing)) (?:[a-z'-]+ ){1,4}problem"
)
ASKS = (
    r"(?:(?:address|raise|consider|study|investigate|examine|explore|discuss|revisit|ask|pose)[a-z]* the(?: [a-z]+)?"
    r" (?:question|issue)(?: of| as to)?|question (?:is|arises|remains)(?: as to)?|debate (?:about|over|on))"
    r" (?:whether|how|why)"
    r"|(?:we|i|paper|work|study)(?: (?:[a-z]+ly|also|further|first|then|here|now|therefore|thus"
    r"|will|have|aims? to)){0,2}"
    r" (?:ask|investigate|examine|explore|study|test|assess)[sd]?"
    r" (?:whether|if|why|how|what|which|to what extent|the extent to which)"
    r"|(?:we|i) discuss (?:whether|why|to what extent)"
    r"|to (?:determine|test|assess|establish|understand|investigate|find out|evaluate|explore|examine)"
    r" (?:whether|if|why|how)"
)
SEEKS_ORIGIN = (
    r"(?:(?:we|to) (?:investigate|study|explore|examine|understand|determine|constrain|clarify|elucidate|unveil)"
    r"|understanding|light on|clues? to) (the (?:physical )?(?:origin|nature|cause)s? of)"
)
UNKNOWN_ORIGIN = r"(?:unknown|uncertain|mysterious) (?:physical )?(?:origin|nature|progenitors?)"
BE = r"(?:is|are|remains?|(?:has|have)(?: long| so far)?(?: been| remained)?|poses?|presents?|continues? to be)"
IS_OPEN = rf"{BE} {DEGREE}(?:{UNKNOWN}|{HARD})"

# Each kind of statement has its reader. One pattern for them all would be several times slower to search for.
OPEN_PROBLEMS = {
    "unknown": (
        rf"{IS_OPEN}|{OPEN_QUESTION}|{LITTLE_IS_KNOWN}|{UNKNOWN_ORIGIN}|{NOBODY_KNOWS}"
        r"|challenge (?:is|remains) (?:how )?to"
    ),
    "key_question": KEY_QUESTION,
    "asked": ASKS,
    "pursued": f"{POSSIBILITY}|{SEEKS_ORIGIN}|{TAKES_UP}",
    "conjecture": f"{CONJECTURE}|{CONJECTURED_TO}|{CONJECTURED_LINK}",
    "unfinished": f"{PROPOSED_AS}|{STRUGGLES}|{UNDONE}",
    "named": NAMED_PROBLEM,
}
# These count only in an abstract's first sentence.
OPENINGS = {"thesis": THESIS, "passive": IN_THE_PASSIVE, "understanding": SEEKS_UNDERSTANDING}
CONFLICT = rf"\b(?:{AT_ODDS}|{DISCREPANCY}|{NAMED_PUZZLE})\b"
SETTLED = r"\b(?:(?:dis)?prov(?:e|ed|en|ing)|proof|verif\w+|(?:re)?solved|wrong|false|incorrect)\b"

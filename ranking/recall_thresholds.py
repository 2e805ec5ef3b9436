"""Every number that decides whether a note is recalled, that is, shown without being asked for.

Evidence is counted on one absolute scale, on which a rare word in a note's title is worth about 1. A note needs the
setting `prompt.word_floor` of it. Hooks load this module, so it imports nothing.
"""

# What one term of a message is worth, before its rarity among the notes is applied.
EVERYDAY_WORD = 0.35  # any message might hold it; also a number with no special meaning
SOFTWARE_WORD = 0.7  # common in talk about any software; also a generic error such as `TypeError`
OTHER_WORD = 1.2  # in neither list of common words
PROPER_NAME = 1.6  # a product's or library's name, or a distinctive status such as 429
CODE = 3.0  # an error code, a compound identifier, or a name that a title rules out; one can be enough
NAMED_FILE = 0.7  # for a file's name, and again for its name with its folder

# Which tokens are names or code.
MIN_NAME_CHARS = 4  # a shorter word is never a proper name
MIN_CODE_WORDS = 3  # an identifier of this many words is code
MIN_TWO_WORD_CODE_CHARS = 13  # one of two words is code from this length

# Factors on one term.
IN_BODY = 0.7  # the note has it only in fields that weigh less than its title
SYNONYM = 0.8  # the note has another wording of it
OVERLAPPING_BIGRAM = 0.25  # a Chinese pair that overlaps the one before it, and so is mostly the same word

# Added for two words that stand side by side in both the message and the note.
ADJACENT_WORDS = 0.8  # a factor on the worth of the weaker word
MAX_ADJACENT_WORTH = 1  # that worth counts up to this
ADJACENT_BODY_CHARS = 2000  # how much of a note's body is searched for such pairs

# Factors on all the words of a match, but not on its codes. Notes are mostly about what went wrong.
PROBLEM_MESSAGE = 1.35  # the message reports a problem
NEUTRAL_MESSAGE = 1.15  # it is neither a problem nor an instruction
INSTRUCTION_MESSAGE = 0.8  # it is a plain instruction
APPEARANCE_MISMATCH = 0.75  # the message is about how something looks, and the note is not

# Long texts share words by chance, so evidence is divided by 1 + LENGTH_PENALTY * ln(terms / usual terms).
LENGTH_PENALTY = 0.5
USUAL_MESSAGE_TERMS = 12  # a message with up to this many terms has no penalty
USUAL_NOTE_TERMS = 40  # the same for a note

# Limits on the work for one message.
MAX_KEYWORD_CANDIDATES = 8  # the notes whose evidence is counted
MAX_LOOKUP_TERMS = 48  # the strongest terms, by which those notes are found
MAX_NOTES_PER_LOOKUP_TERM = 100  # a term in more notes adds to a match, but is too slow to find one by
MAX_REPORTED_WORDS = 6  # the shared words that are given as the reason

# Semantic similarity, as `semantic.py` defines it. Evidence rises in a straight line through these two.
SIMILARITY_FOR_NO_EVIDENCE = 0.38  # up to this it adds nothing
SIMILARITY_FOR_FULL_EVIDENCE = 0.52  # from this a note needs no shared word

# How much of a step is looked at.
MAX_MESSAGE_CHARS = 20_000  # the start of the human's message that is searched for triggers and symbols
MAX_CALLS_PER_STEP = 64  # the latest tool calls
MAX_PATHS_PER_CALL = 200  # the first paths that one call reads, and as many that it writes and that it deletes

# The anchor channel: symbols that a message names.
MIN_SYMBOL_NAME_WORDS = 2  # an identifier of fewer words names a symbol only where it is written as code
MAX_RENAMED_LOOKUPS = 4  # names that no anchor has, which are looked up in case a symbol was renamed to one
MAX_DEFINITIONS_PER_NAME = 3  # the definitions of such a name whose files are searched for notes

# Ties to the code that a note's text names.
MAX_TIED_SYMBOLS = 4  # the names in one file or message that are checked for having one definition
TIE_SECONDS = 30  # how long such an answer is reused
MAX_SEARCHED_NOTE_CHARS = 6000  # how much of a note is searched for names and errors

# The error channel. What one word of an error weighs:
STOCK_WORD = 0.1  # errors of all kinds have it
PLAIN_WORD = 0.3  # an everyday word, a letter or a Chinese character
ERROR_WORD = 1.0  # any other word
ERROR_CODE = 2.0  # a code or a compound identifier; one is enough
MIN_ERROR_WEIGHT = 1.15  # less than this is stock wording
MISSING_WEIGHT = 0.35  # a quoted error matches with this much of it missing,
MISSING_SHARE = 0.12  # or this share of what was found
MIN_MESSAGE_WORDS = 3  # a shorter message may stand in a note's text by chance
MAX_MESSAGE_PREFIXES = 5  # such as a time, a file and "error:", which a note may leave out
MIN_DETAIL_CHARS = 3  # a shorter number tells nothing
LAST_ERROR_LINES = 6  # the last lines, in which any that a program signs is telling
MAX_QUOTED_LINES = 2  # the telling lines that count, of a symptom that has several
MAX_ERROR_LINE_CHARS = 500  # the start of a line that is compared
MAX_OUTPUT_CHARS = 400_000  # of a longer output, half of this from each end is read
MAX_NOTES_PER_FAILURE = 3  # the closest matches

# The words channel, besides the floor.
RUNNER_UP_SHARE = 0.6  # a match needs this share of the best match's evidence
NEAR_MISS_SHARE = 0.5  # a match with less than this share of the floor is not even logged as withheld

# How the setting `prompt.step_chars` is shared out, and so how many notes a step has room for.
FRAME_CHARS = 330  # set aside for the tags, the heading and the line that counts what did not fit
MIN_NOTE_CHARS = 330  # a step takes no more notes than can each have this much, but always one
NOTE_CHARS = 900  # the most for one note, unless `step_chars` divided by `step_notes` is more

# The margin.
MAX_MARGIN_NOTES = 4  # the titles listed in one step
MARGIN_CHARS = 900  # its budget, frame included

# What a session remembers.
MAX_HELD_CALLS = 64  # the latest held calls, whose retries are recognised
MAX_LOGGED_SKIPS = 200  # the withheld notes logged for one block, and remembered so that none is logged twice

MIN_PLACE_PROBABILITY = 0.5
"""How likely the best file for a bug report must be, before an agent is told of it unasked."""

"""Every number that decides whether an anchor is matched to code that has changed.

`memory/anchors/matching/successor.py` explains how they work together. Similarities, overlaps and shares run from
0 to 1. Hooks import this module, so it imports nothing.
"""

# The similarity of code.

MAX_EDITED_SIMILARITY = 0.99  # Code that differs at all scores at most this, so that only equal code scores 1.
LOOKALIKE_SIMILARITY = 0.45  # From here, a symbol of another name could be mistaken for the anchored one.
CLOSE_LOOKALIKE_SIMILARITY = 0.7  # A baseline with no room for so close a look-alike in another file is `crowded`.
IN_PLACE_SIMILARITY = 0.6  # A symbol that has kept its file and name needs this to be accepted without a search.
TAKEN_NAME_MARGIN = 0.25  # A name has passed to other code if that is at least as similar, and closer by this much.
OFFERED_SIMILARITY = 0.6  # From here, a symbol of another name is offered as a candidate for one that is missing.
OFFERED_NAMESAKE_SIMILARITY = 0.3  # The same for a symbol with its name.
COPIED_FILE_SHARE = 0.5  # A file that repeats this share of what stays in the original's is a copy of that.

# The match score of two symbols is their similarity plus these weights.

SAME_CODE_WEIGHT = 0.1  # Their tokens are equal.
SAME_NAME_WEIGHT = 0.35  # Their own names are equal, or both are constructors.
SAME_SIGNATURE_WEIGHT = 0.1  # Their signatures are equal, apart from the name.
SAME_PARENT_WEIGHT = 0.15  # Their enclosing symbols have the same name, or neither has one.
SAME_QUALIFIED_NAME_WEIGHT = 0.05  # Their qualified names are equal.
SAME_PATH_WEIGHT = 0.15  # They are in the same file.
NAME_OVERLAP_WEIGHT = 0.15  # Times the overlap of the words in their names, if the names differ.
PATH_OVERLAP_WEIGHT = 0.1  # Times the overlap of the parts of their paths.
SIBLING_OVERLAP_WEIGHT = 0.1  # Times the overlap of their siblings' names.
POSITION_OVERLAP_WEIGHT = 0.1  # Times the share of the two adjacent siblings that are the same.
SCORE_MARGIN = 0.04  # Two match scores that are closer than this are a tie.

# Upper bounds that let most symbols be skipped unscored. They must be kept in step with the weights above.

MAX_OVERLAP_SCORE = 0.45  # The sum of the four overlap weights.
MAX_UNRELATED_EQUALITY_SCORE = 0.4  # Same signature, parent and path: all that is left without the same name or code.

# What puts a candidate in one credibility tier or another.

TINY_TOKENS = 20  # A symbol with fewer tokens is tiny: its code says little about which symbol it is.
TINY_WORDS = 5  # So is one with fewer names and literals.
SIMILAR_SCOPE_OVERLAP = 0.5  # From this overlap of siblings, one scope may be the other, moved or renamed.
SIMILAR_NAME_OVERLAP = 0.5  # From this overlap of their words, two names count as similar.
EXTRACTED_MEMBERS = 2  # A scope that took this many more members than it copied was extracted from the old one.

# The similarity that a candidate needs if it has kept the name.

SAME_PARENT_SIMILARITY = 0.3  # Its parent has kept its name too.
MOVED_SCOPE_SIMILARITY = 0.5  # Its siblings came with it, and the old scope is gone.
SPECIAL_NAME_SIMILARITY = 0.8  # It is a constructor or starts with `__`, so the name says nothing.
COMMON_NAME_SIMILARITY = 0.65  # Other scopes use the name too, and the old scope is gone.
COMMON_NAME_SCOPE_REMAINS_SIMILARITY = 0.8  # They do, or its scope parallels the old one, which remains.
COMMON_NAME_TINY_SIMILARITY = 1  # In either of those cases, the symbol is tiny.
RARE_NAME_SIMILARITY = 0.5  # No other scope used the name, and the old scope is gone.
RARE_NAME_SCOPE_REMAINS_SIMILARITY = 0.6  # None did, but the old scope remains.
RARE_NAME_TINY_SIMILARITY = 0.7  # None did, but the symbol is tiny.
INCOMPLETE_HISTORY_SIMILARITY = 0.9  # It is in another file, and no commit shows when it came. Files need it too.

# The similarity that a candidate needs if it has another name.

RENAMED_IN_SCOPE_SIMILARITY = 0.7  # It is in the old scope, or in what that has become.
RENAMED_ELSEWHERE_SIMILARITY = 0.85  # It is in any other scope.
RENAMED_NAME_DISCOUNT = 0.1  # Taken off both of those, times the overlap of the words in the names.
RENAMED_POSITION_DISCOUNT = 0.1  # Taken off the first, times the share of the adjacent siblings that are the same.
RENAMED_TINY_SIMILARITY = 0.9  # The symbol is tiny. It must also have kept its scope and an adjacent sibling.
RENAMED_TINY_SIMILAR_NAME_SIMILARITY = 0.7  # The same, but the new name is similar to the old.

# Fields, keys and the other secondary symbols.

RENAMED_PARENT_OVERLAP = 0.7  # From this overlap of siblings, a parent of another name may be the old one.

# Lines that no symbol takes.

DISTINCTIVE_LINE_CHARS = 16  # A unique line with this many letters and digits is followed even without its neighbours.
SMALL_BLOCK_LINES = 20  # A repeated line is followed anywhere within a block that has at most so many.
EDITED_LINE_SIMILARITY = 0.55  # A new line in the place of a lost one needs this to be that line, edited.
SAME_PLACE_WEIGHT = 0.2  # Added where as many lines came as went, for the one at the same position.
LINE_MARGIN = 0.08  # Two lines whose similarities are closer than this are a tie.
CONTEXT_LINES = 100  # The lines on each side whose hashes a baseline keeps.
MAX_CITED_LINES = 1000  # A longer range is anchored as its file.
MAX_GAP_LINES = 60  # The new lines that a lost one is compared with, on each side.
MAX_EDITED_LINES = 5  # The lost lines that are looked for, at each end of a range.
MAX_LINE_VERSIONS = 40  # The versions of a file that lines are taken through.

# Files and folders. The match score of two files is the similarity of their lines plus the weights.

SIMILAR_FILE_SIMILARITY = 0.5  # From here, one file may be the other, moved and edited.
OTHER_EXTENSION_SIMILARITY = 0.7  # A file with another extension needs this instead.
TINY_FILE_LINES = 3  # A file with fewer distinct lines must keep its content or its name.
FILE_SAME_CONTENT_WEIGHT = 0.1  # Their contents are equal.
FILE_SAME_NAME_WEIGHT = 0.2  # Their names are equal, whatever the folder.
FILE_PATH_OVERLAP_WEIGHT = 0.2  # Times the overlap of the parts of their paths.
FILE_SCORE_MARGIN = 0.04  # Two files' match scores that are closer than this are a tie.
FILE_CONTENDER_MARGIN = 0.3  # A second new file whose similarity is this near the best's may be a part or a copy.
OFFERED_FILE_SIMILARITY = 0.3  # From here, a file is offered as a candidate for one that is missing.
MOVED_FOLDER_SHARE = 0.5  # A folder has moved to where more than this share of its files have appeared.

# Clues: the words of a symbol that show, without a parse, whether a file could hold it.

MAX_CLUES = 10  # The clues that a baseline keeps.
MAX_CLUE_CHARS = 40  # A longer word is not used as a clue.
PREFILTER_CLUE_SHARE = 0.5  # A file that lacks the symbol's name is parsed only if it has this share of the clues.
PREFILTER_NAME_WEIGHT = 0.25  # Added to a file's share of the clues for the symbol's name, and again for its parent's.
MOVE_CANDIDATE_CLUE_SHARE = 0.6  # An anchor may have moved into a file that has this share of its clues.
MOVE_CANDIDATE_LINES = 6  # A file anchor may have moved to a file that has any of this many of its sampled lines.

# How much a baseline records.

MAX_NEIGHBOURS = 64  # The nearest symbols of the file that it lists.
LIGHT_NEIGHBOURS = 12  # The same for a light baseline. Any baseline with fewer therefore lists its whole file.
MAX_LOOKALIKES = 24  # The look-alikes that it lists. A full baseline lists every overload, even if there are more.
LOOKALIKES_WITH_TOKENS = 3  # Only the first so many keep their tokens.
MAX_BASELINE_FILES = 40  # The other files that are parsed to find look-alikes.
MAX_BASELINE_PATHS = 64  # The edited paths, or the similar files, that it lists.

# How far a search goes.

MAX_SEARCHED_FILES = 30  # The present files that are parsed, and again the old versions.
SAMPLED_VERSIONS = 16  # The versions of a file that are tried at a time, in looking for the last that holds a symbol.
MAX_OFFERED = 3  # The candidates that are offered for an anchor that is not found.
MAX_OFFERING_FILES = 10  # The files that are parsed to find them.
MAX_DUPLICATES = 50  # The symbols with one name and signature that are paired, on each side.
MAX_CANDIDATES = 20  # The best credible candidates that are checked against rivals.
MAX_CHECKED_PATHS = 40  # The original paths of a file's move candidates that are checked on every request.
RECHECK_SECONDS = 2.0  # If there are more, they are checked this often while the file itself is unchanged.

"""Recall: what Postil tells a model without being asked. Most steps get nothing, and that is the aim.

**A step** is one request to the model. Before it, the host calls `session/context` with the last human message and the
tool calls made since the step before. The answer has up to three parts: the system text (usage, rules and global
facts), a message (briefing, pages, task card, recalled notes and margin) and a hold.

**Channels.** A note becomes a candidate through one of four, in this order of strength:

1. *trigger*: a tool call or the human's words match the note's trigger, and its guard passes.
2. *error*: a command has failed, and the note describes what it printed. Output counts for no other channel.
3. *anchor*: a call writes or deletes a file that the note is anchored in, or the message names its symbol. A *tie*, to
   the one file or symbol that a name in the note's text means, serves as an anchor here and in the margin.
4. *words*: the message shares enough rare words, or meaning, with the note to pass `prompt.word_floor`.

The message is looked at once in a turn, and a subagent's not at all. Tool calls are looked at in every step.

**Limits.** Candidates are taken in order, unless one of these stops them:

- A note is shown once, until it is edited or the host compacts the history.
- The *step budget* is `prompt.step_notes` notes in `prompt.step_chars` characters. A note of the first two channels
  that does not fit is deferred, and comes first in the next step.
- The *quota* is `prompt.session_notes` notes and `prompt.session_chars` characters for a session. Only the words
  channel counts toward it, or is stopped by it.
- The *cooldown* stops the words channel for `prompt.cooldown_steps` steps after any recall. The message is then looked
  at again in the next step.
- The host's own size limit, `max_bytes`, defers whatever does not fit to the next steps.

**Holds.** If a call that has not run yet triggers a note that the model has not seen, the host stops the call and gives
the model the note in place of its result. The note also holds the other calls of the same *answer*, since the model
made them before it saw the note. In a later answer it holds nothing. The same call made again there is a *retry*, and
passes even if more notes are waiting. A step ends an answer, except under hooks, for which `answers` keeps track.

**The margin** lists the titles of the notes anchored in the files that were just read, each once. It has a small budget
of its own, and no quota or cooldown.

**The log** gets a `recall`, `hold` or `margin` event for each note shown, and a `show` event for each briefing, pages
block and task card. A candidate that was stopped gets a `withhold` event with the reason, once for each human message.

`context` runs a step, `tool_effects` says what its calls do, `candidates` has the channels, with `failures` and
`ties`, and `recalling` applies the limits. The numbers that are not settings are in
`ranking/recall_thresholds.py`.
"""

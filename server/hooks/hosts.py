"""What each host can take from a hook, and in what form."""

Output = dict[str, object]


class Host:
    """Claude Code's form, which Codex shares for the most part."""

    name = "claude-code"
    max_bytes: int | None = 9800
    """Its limit is 10,000 UTF-16 units, and no text has more of those than it has bytes."""
    hears_prompts = True
    """Whether it takes context in answer to a prompt."""

    def hears_before(self, tool: str) -> bool:
        """The DeepSeek Harness runs these hooks too, and drops this context. Its tools' names are in lower case."""
        return not tool.islower()

    def context(self, event: str, text: str) -> Output:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def deny(self, event: str, reason: str) -> Output:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event, **decision}}

    def go_on(self, reason: str) -> Output:
        return {"decision": "block", "reason": reason}

    def warn(self, text: str) -> Output:
        """For the user, not the model."""
        return {"systemMessage": text}


class Codex(Host):
    name = "codex"
    max_bytes = 7500
    """About 2,500 tokens, at the three bytes a token of code and of Chinese."""

    def hears_before(self, tool: str) -> bool:
        return True


class Cursor(Host):
    name = "cursor"
    max_bytes = None
    hears_prompts = False

    def hears_before(self, tool: str) -> bool:
        return False

    def context(self, event: str, text: str) -> Output:
        return {"additional_context": text}

    def deny(self, event: str, reason: str) -> Output:
        told = "Postil has a note about this call. The agent may repeat it."
        return {"permission": "deny", "agent_message": reason, "user_message": told}

    def go_on(self, reason: str) -> Output:
        return {"followup_message": reason}

    def warn(self, text: str) -> Output:
        return {}


HOSTS = {host.name: host for host in (Host(), Codex(), Cursor())}

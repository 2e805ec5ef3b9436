"""A host that runs `postil hook`, with events in the documented formats."""

import json

CURSOR_EVENTS = {"UserPromptSubmit": "beforeSubmitPrompt"}


class Host:
    def __init__(self, scene, name="claude-code", session="s"):
        self.scene, self.name, self.session = scene, name, session

    def event(self, name, **fields):
        if self.name == "cursor":
            name = CURSOR_EVENTS.get(name, name[0].lower() + name[1:])
            common = {"conversation_id": self.session, "generation_id": "g", "cursor_version": "2.4.0"}
            common["workspace_roots"] = [str(self.scene.root)]
        else:
            common = {"session_id": self.session, "transcript_path": None, "cwd": str(self.scene.root)}
        return {**common, "hook_event_name": name, **fields}

    def run(self, text, *arguments, **env):
        """Not from the project, as a hook in the user's own settings is not."""
        env = {"CLAUDE_PROJECT_DIR": "", "CURSOR_PROJECT_DIR": "", "POSTIL_HOOK_SECONDS": "120", **env}
        done = self.scene.run(*(arguments or ("hook", self.name)), cwd=self.scene.base, input=text, env=env)
        assert done.returncode == 0
        return done

    def send(self, name, **fields):
        done = self.run(json.dumps(self.event(name, **fields)))
        assert not done.stderr
        return json.loads(done.stdout) if done.stdout or self.name == "cursor" else {}

    def told(self, name, **fields):
        """What the model is given."""
        output = self.send(name, **fields)
        if self.name == "cursor" or not output:
            return output.get("additional_context", "")
        assert output["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
        assert output["hookSpecificOutput"]["hookEventName"] == name
        return output["hookSpecificOutput"]["additionalContext"]

    def after(self, tool, **arguments):
        return self.told("PostToolUse", tool_name=tool, tool_input=arguments, tool_response={})

    def before(self, tool, **arguments):
        return self.send("PreToolUse", tool_name=tool, tool_input=arguments)

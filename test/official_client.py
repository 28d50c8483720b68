"""Records a test through the protocol's official Python client, in both eras."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

from mcp import StdioServerParameters
from mcp.client import Client
from mcp.client.stdio import stdio_client

LISP = Path(__file__).resolve().parent.parent / "lisp"
TEST = "llm-test/a/1"


class Recording(unittest.IsolatedAsyncioTestCase):
    async def record(self, mode, version):
        project = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (project / "llm-tests").mkdir()
        (project / "llm-tests/a.yaml").write_text("group: a\ntests: [Type a word.]\n")
        server = StdioServerParameters(
            command=shutil.which(os.environ.get("EMACS", "emacs")),
            args=["-Q", "--batch", "-L", str(LISP), "-l", "llm-test", "-f", "llm-test-mcp"],
            cwd=project,
        )
        progress = []

        async def note_progress(count, _total, _message):
            progress.append(count)

        async with Client(stdio_client(server), mode=mode) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments, progress_callback=note_progress)
                self.assertFalse(result.is_error, result)
                return result.content[0].text

            self.assertEqual(client.protocol_version, version)
            self.assertIn("start-test", [tool.name for tool in (await client.list_tools()).tools])
            (prompt,) = (await client.list_prompts()).prompts
            asked = await client.get_prompt(prompt.name, {"package": "steep"})
            self.assertIn("UI tests for steep", asked.messages[0].content.text)
            self.assertIn("Type a word.", await call("start-test", test=TEST))
            await call("type-text", test=TEST, text="wörd")
            await call("check", test=TEST, expectation="typed", shows="wörd")
            await call("sleep", test=TEST, seconds=1.5)
            self.assertIn("Recorded", await call("pass-test", test=TEST, reason="Seen."))
            self.assertIn(f"{TEST}: passed", await call("run-tests"))
        self.assertIn(1, progress)
        self.assertEqual(len(list(project.glob("llm-tests/recordings/*/*.yaml"))), 1)

    async def test_after_a_handshake(self):
        await self.record("legacy", "2025-11-25")

    async def test_after_discovery(self):
        await self.record("auto", "2026-07-28")

    async def test_with_neither(self):
        await self.record("2026-07-28", "2026-07-28")


if __name__ == "__main__":
    unittest.main()

"""Answer with any LangChain chat model that can call tools. Run `staffdesk init --demo` first.

This one needs `pip install langchain-ollama` and `ollama pull qwen3`.
"""

import asyncio

from langchain_ollama import ChatOllama

from staffdesk import Assistant


async def main() -> None:
    model = ChatOllama(model="qwen3", reasoning=False, num_ctx=16_384)
    async with Assistant(model=model) as assistant:
        answer = await assistant.ask("E001", "How much annual leave do I have left?")
        print(answer.failure.message if answer.failure else answer.text)


if __name__ == "__main__":
    asyncio.run(main())

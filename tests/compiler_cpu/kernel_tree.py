"""A generated kernel as a tree, which is written once as source and once in the notation that model.cpp reads."""

from dataclasses import dataclass, field


@dataclass
class Snippets:
    """The pieces of C++ that a model runs for one work-item at a time."""

    texts: list[str] = field(default_factory=list)

    def number(self, text: str) -> int:
        self.texts.append(text)
        return len(self.texts) - 1


@dataclass
class Do:
    """Plain code. With `meaning`, the kernel gets the same result in another way, such as under a lock."""

    text: str
    meaning: "Node | None" = None

    def source(self) -> str:
        return self.text + "\n"

    def model(self, snippets: Snippets) -> str:
        return self.meaning.model(snippets) if self.meaning else f"do {snippets.number(self.text)} "


@dataclass
class Word:
    """A jump or a sub-group operation, which the interpreter knows by its name."""

    name: str
    text: str

    def source(self) -> str:
        return self.text + "\n"

    def model(self, _: Snippets) -> str:
        return self.name + " "


@dataclass
class Block:
    parts: "list[Node]" = field(default_factory=list)

    def source(self) -> str:
        return "{\n" + "".join(part.source() for part in self.parts) + "}\n"

    def model(self, snippets: Snippets) -> str:
        return "{ " + "".join(part.model(snippets) for part in self.parts) + "} "


@dataclass
class If:
    condition: str
    then: Block
    otherwise: Block = field(default_factory=Block)

    def source(self) -> str:
        otherwise = f"else {self.otherwise.source()}" if self.otherwise.parts else ""
        return f"if ({self.condition}) {self.then.source()}{otherwise}"

    def model(self, snippets: Snippets) -> str:
        test = snippets.number(f"return {self.condition};")
        return f"if {test} {self.then.model(snippets)}{self.otherwise.model(snippets)}"


@dataclass
class Loop:
    """`prefix` is an expression that the kernel evaluates before each test, and the model does not need."""

    condition: str
    step: str
    body: Block
    prefix: str = ""

    def source(self) -> str:
        return f"for (; {self.prefix}{self.condition}; {self.step}) {self.body.source()}"

    def model(self, snippets: Snippets) -> str:
        test = snippets.number(f"return {self.condition};")
        return f"loop {test} {self.body.model(snippets)}{Do(self.step + ';').model(snippets)}"


Node = Do | Word | Block | If | Loop

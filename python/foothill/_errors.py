"""What calls raise, beside TypeError and ValueError for arguments that cannot be passed at all."""


class Error(RuntimeError):
    """A call failed. `code` is the vendor's status code, such as 161002."""

    __module__ = "foothill"

    def __init__(self, message: str, code: int = 500001) -> None:
        super().__init__(message)
        self.code = code


class CompileError(Error):
    """A kernel file or an operator project did not build. The message has the compiler's own text."""

    __module__ = "foothill"

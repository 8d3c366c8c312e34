"""The `.debug_line` section: its file table, from `.file` or `-g`, its header, and its line programs."""

import os
import posixpath

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.dwarf.line_program import LINE_BASE, LINE_RANGE, MIN_INSTRUCTION_LENGTH, OPCODE_BASE, LocState
from amdgpu_core.asm.dwarf.writer import ADDRESS_SIZE, OFFSET_SIZE, DwarfWriter, encode_uleb128s
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.streamer import create_label
from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.objects.elf.model import SHF_MERGE, SHF_STRINGS
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.identifiers import AsmSymbol
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, Lexer
from amdgpu_core.syntax.sources import decode_text

_STANDARD_OPCODE_LENGTHS = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])
"""The header field `standard_opcode_lengths`: the operand count of each standard opcode."""
_FORM_UDATA, _FORM_DATA16, _FORM_LINE_STRP = 0x0F, 0x1E, 0x1F
# The entry formats of DWARF 5 file tables: a DW_LNCT_* content type and its form.
_PATH = (1, _FORM_LINE_STRP)
_DIRECTORY_INDEX = (2, _FORM_UDATA)
_MD5 = (5, _FORM_DATA16)
_SOURCE = (0x2001, _FORM_LINE_STRP)


class FileEntry(Record):
    directory: bytes
    name: bytes
    source_range: SourceRange
    md5: bytes | None = None
    source: bytes | None = None


def remap_path(path: bytes, options: AssemblerOptions) -> bytes:
    """Apply the last entry of `options.debug_prefix_map` whose prefix matches `path`."""
    for old_prefix, new_prefix in reversed(options.debug_prefix_map):
        if path.startswith(os.fsencode(old_prefix)):
            return os.fsencode(new_prefix) + path.removeprefix(os.fsencode(old_prefix))
    return path


def get_compilation_directory(options: AssemblerOptions) -> bytes:
    return os.fsencode(options.debug_compilation_directory or os.getcwd())


class LineTable:
    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.loc_state: LocState = parser.get_state(LocState)
        self.files: dict[int, FileEntry] = self.loc_state.files
        self.root_directory = b""
        """The directory of file 0, if it has one. Other directories are relative to it."""
        self._strings: dict[bytes, AsmSymbol] = {}

    def add_file(self, file_number: int, file: FileEntry) -> None:
        if file_number in self.files and file_number:
            raise Rejected(
                f"file number {file_number} is already assigned to {decode_text(self.files[file_number].name)}"
            )
        if file_number == 0:
            self.loc_state.version, self.root_directory = 5, file.directory
            file = file._replace(directory=b"")
        elif file.directory in (b"", self.root_directory):
            directory, name = posixpath.split(file.name or b"<stdin>")
            file = file._replace(directory=directory, name=name) if name else file._replace(directory=b"")
        self.files[file_number] = file

    def on_finish(self) -> None:
        self.loc_state.flush_entry(False)
        for expected, file_number in enumerate(sorted(self.files.keys() - {0}), 1):
            if file_number != expected:
                message = f"file number {file_number} is declared, but {expected} is not"
                error = Rejected(message, "number the files consecutively")
                self.parser.diagnostics.report_error(error, self.files[file_number].source_range)
                return
        if self.files:
            self.emit_table()

    def emit_table(self) -> AsmSymbol:
        """Emit the header and the line programs, and return the label of the table's start."""
        writer, version = DwarfWriter(self.parser, ".debug_line"), self.loc_state.version
        files = [self.files[file_number] for file_number in sorted(self.files) if file_number]
        directory_names = dict.fromkeys([b"", *(file.directory for file in files)])
        directories = {name: index for index, name in enumerate(directory_names)}
        with writer.prefix_length():
            writer.emit_integer(version, 2)
            writer.emit_bytes(bytes([ADDRESS_SIZE, 0]) * (version >= 5))
            with writer.prefix_length():
                writer.emit_integer(MIN_INSTRUCTION_LENGTH, 1)
                if version >= 4:
                    writer.emit_integer(1, 1)  # maximum_operations_per_instruction
                writer.emit_integer(1, 1)  # default_is_stmt
                writer.emit_bytes(bytes([LINE_BASE & 0xFF, LINE_RANGE, OPCODE_BASE]) + _STANDARD_OPCODE_LENGTHS)
                if version >= 5:
                    self._emit_v5_file_tables(writer, directories, [self.files.get(0) or files[0], *files])
                else:
                    self._emit_v2_file_lists(writer, directories, files)
            for section, program in self.loc_state.programs.items():
                program.end_sequence(section.size)
                start = writer.buffer.size
                writer.emit_bytes(program.opcodes.get_contents())
                for opcode_offset, code_offset in program.address_fixups:
                    writer.add_address_fixup(start + opcode_offset, create_label(section, code_offset))
                for opcode_offset, symbol in program.labels:
                    symbol.section, symbol.value = writer.buffer, start + opcode_offset
        return writer.start

    def _emit_v2_file_lists(self, writer: DwarfWriter, directories: dict[bytes, int], files: list[FileEntry]) -> None:
        options = self.parser.context.options
        for directory in list(directories)[1:]:
            writer.emit_string(remap_path(directory, options) or b".")  # an empty name would end the list
        writer.emit_string(b"")
        for file in files:
            writer.emit_string(remap_path(file.name, options))
            writer.emit_bytes(encode_uleb128s(directories[file.directory], 0, 0))  # the timestamp and size are unknown
        writer.emit_string(b"")

    def _emit_v5_file_tables(self, writer: DwarfWriter, directories: dict[bytes, int], files: list[FileEntry]) -> None:
        options = self.parser.context.options
        writer.emit_bytes(encode_uleb128s(1, *_PATH, len(directories)))
        for directory in directories:
            path = directory or self.root_directory or get_compilation_directory(options)
            self._emit_string_reference(writer, remap_path(path, options))
        files_without_md5 = [file for file in files if file.md5 is None]
        if 0 < len(files_without_md5) < len(files):
            error = Rejected("this file has no md5, so the checksums of all files are omitted", code="checksum")
            self.parser.diagnostics.report_warning(error, files_without_md5[0].source_range)
        has_sources = any(file.source is not None for file in files)
        formats = [_PATH, _DIRECTORY_INDEX] + [_MD5] * (not files_without_md5) + [_SOURCE] * has_sources
        writer.emit_bytes(encode_uleb128s(len(formats), *(code for pair in formats for code in pair), len(files)))
        for file in files:
            self._emit_string_reference(writer, remap_path(file.name, options))
            writer.emit_bytes(encode_uleb128s(directories[file.directory]))
            if file.md5 and not files_without_md5:
                writer.emit_bytes(file.md5)
            if has_sources:
                self._emit_string_reference(writer, file.source or b"")

    def _emit_string_reference(self, writer: DwarfWriter, text: bytes) -> None:
        if text not in self._strings:
            strings = DwarfWriter(self.parser, ".debug_line_str", SHF_MERGE | SHF_STRINGS)
            strings.buffer.section.entry_size = 1
            strings.emit_string(text)
            self._strings[text] = strings.start
        writer.emit_reference(self._strings[text], OFFSET_SIZE)


def parse_numbered_file(parser: AsmParser) -> None:
    """Parse `.file NUMBER ["DIRECTORY"] "NAME" [md5 CHECKSUM] [source "TEXT"]`."""
    lexer = parser.lexer
    if not lexer.is_number_start(lexer.peek_char()):
        raise lexer.make_expected_error("a file number, or a file name in double quotes")
    file_number = parser.expression_parser.parse_absolute()
    if file_number < 0:
        raise Rejected(f"file number {file_number} is negative")
    directory, name = b"", _parse_string(lexer)
    if lexer.peek_char() == ord('"'):
        directory, name = name, _parse_string(lexer)
    md5 = source = None
    while lexer.peek_char() != END_OF_STATEMENT:
        option = lexer.expect_identifier("md5 or source").text
        if option == "md5":
            md5 = lexer.expect_unsigned(128).to_bytes(16, "big")
        elif option == "source":
            source = _parse_string(lexer)
        else:
            raise Rejected(f".file has no option {option}", "the options are md5 and source", code="syntax")
    file = FileEntry(directory, name, parser.diagnostics.get_statement_range(), md5, source)
    parser.get_state(LineTable).add_file(file_number, file)


def _parse_string(lexer: Lexer) -> bytes:
    text = lexer.expect_string()
    if b"\0" in text:
        raise Lossy("a DWARF string cannot contain a NUL byte")
    return text


def parse_loc_label(parser: AsmParser) -> None:
    """End the current section's sequence, and define a label at the offset in `.debug_line` of the next sequence."""
    table: LineTable = parser.get_state(LineTable)
    if not table.files:
        raise Rejected("there is no line table yet", 'start one with .file 1 "name"')
    symbol = parser.context.define_symbol(parser.lexer.expect_identifier("a label"))
    table.loc_state.flush_entry(False)
    program = table.loc_state.get_program(parser.streamer.section)
    program.end_sequence(parser.streamer.section.size)
    program.labels.append((program.opcodes.size, symbol))

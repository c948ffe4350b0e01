from .api.afterwards.difference import Difference as Difference
from .api.batch.batch import Batch as Batch
from .api.batch.outcomes import RowOutcome as RowOutcome
from .api.batch.session import Totals as Totals
from .api.breach import Breach as Breach
from .api.catalog import PluginInfo as PluginInfo, ProtocolInfo as ProtocolInfo
from .api.debate import Debate as Debate
from .api.diagnostics import (
    Diagnosis as Diagnosis,
    Probe as Probe,
    RuntimeInfo as RuntimeInfo,
)
from .api.evaluation.evaluation import Evaluation as Evaluation
from .api.evaluation.findings import Findings as Findings
from .api.live_state import Flight as Flight, Lane as Lane, LiveState as LiveState
from .api.material.material import Material as Material
from .api.preview.dry_run import DryRun as DryRun
from .api.preview.explanation import Explanation as Explanation
from .api.runner import Runner as Runner
from .api.scripted.discovery import ScriptedResult as ScriptedResult
from .api.shortcuts import arun as arun, run as run
from .api.validator_trial import ValidatorTrial as ValidatorTrial
from .engine.calls.budget import Budget as Budget
from .errors import (
    CallError as CallError,
    InvalidFileError as InvalidFileError,
    Location as Location,
    Problem as Problem,
    ProtorunError as ProtorunError,
    RunBusyError as RunBusyError,
    StoreError as StoreError,
    UnreadableReplyError as UnreadableReplyError,
    UsageError as UsageError,
)
from .journal.afterwards import Decision as Decision
from .journal.attachment import Attachment as Attachment
from .journal.record import (
    Absence as Absence,
    Account as Account,
    Annotation as Annotation,
    Call as Call,
    Choice as Choice,
    FollowUp as FollowUp,
    GateAnswer as GateAnswer,
    LedgerEntry as LedgerEntry,
    Note as Note,
    Notice as Notice,
    Pending as Pending,
    Position as Position,
    Record as Record,
    RoundPass as RoundPass,
    RunSummary as RunSummary,
    Seat as Seat,
    StepRun as StepRun,
    Turn as Turn,
    Usage as Usage,
    Verdict as Verdict,
)
from .journal.tool_use import ToolUse as ToolUse
from .language.model import Protocol as Protocol, Role as Role
from .language.templates.quoting import quote as quote
from .plugin.built_in import runtime_class as runtime_class
from .plugin.hooks import hookimpl as hookimpl
from .plugin.reader import Document as Document, File as File
from .plugin.review import (
    Context as Context,
    Draft as Draft,
    Fault as Fault,
    Item as Item,
    Mark as Mark,
    Poll as Poll,
)
from .plugin.runtime import (
    AwaitingPerson as AwaitingPerson,
    Image as Image,
    Message as Message,
    ModelFacts as ModelFacts,
    Reply as Reply,
    Request as Request,
    ToolCall as ToolCall,
    ToolResult as ToolResult,
    ToolSpec as ToolSpec,
)
from .plugin.tool import Found as Found, Lookup as Lookup
from .report.gist import Gist as Gist, gist as gist
from .report.wording import translate as translate, wording as wording
from .text.answers import plain_answer as plain_answer
from .text.escape import markdown_line as markdown_line, printable as printable
from .text.files import (
    read_file_or_stdin as read_file_or_stdin,
    write_atomically as write_atomically,
)
from .text.markdown import inert_markdown as inert_markdown
from .text.outline import outline as outline
from .text.paths import select as select
from .text.streaming import json_so_far as json_so_far
from .text.words import count_words as count_words, similarity as similarity

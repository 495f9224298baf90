"""A project's files: Rodin's XML and the text notations, read tolerantly and edited in place."""

from eventb.formats.assembly import parse_project_text
from eventb.formats.errors import FormatError, SeveralProjects, WriteError
from eventb.formats.locate.discovery import find_projects
from eventb.formats.project_files import ProjectFiles, load_project
from eventb.formats.text.printer import component_text, project_text
from eventb.formats.write.export import save_as_rodin, save_as_text
from eventb.formats.write.signals import waiting_for_writes

__all__ = [
    "FormatError",
    "ProjectFiles",
    "SeveralProjects",
    "WriteError",
    "component_text",
    "find_projects",
    "load_project",
    "parse_project_text",
    "project_text",
    "save_as_rodin",
    "save_as_text",
    "waiting_for_writes",
]

"""`learn`: the course."""

import argparse
from pathlib import Path

from sandbox.cli import options
from sandbox.cli.app import add_looks, app_options, need_terminal, open_app
from sandbox.cli.output import print_json, print_lines
from sandbox.documents.problems import BadInput
from sandbox.explain.lines import Line, Tone
from sandbox.model.text import count
from sandbox.scenario.storage import home
from sandbox.workshop.course import SHIPPED, Course
from sandbox.workshop.lesson import Lesson, faults_of
from sandbox.workshop.summary import read_room, room_data, room_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lesson",
        nargs="?",
        metavar="LESSON",
        help="a lesson's number or name, or your own file or folder of lessons",
    )
    parser.add_argument(
        "number", nargs="?", metavar="LESSON", help="after a folder, the lesson in it to open"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="list the lessons, with your progress")
    instead.add_argument(
        "--check", action="store_true", help="prove each lesson's answer, start and solution"
    )
    instead.add_argument("--export", action="store_true", help="print your results, to hand in")
    instead.add_argument("--summary", metavar="FOLDER", help="sum up a folder of learners' results")
    options.add_output(parser, "json")
    add_looks(parser)


def execute(args: argparse.Namespace) -> int:
    if args.summary:
        data = room_data(read_room([args.summary]))
        if args.output == "json":
            print_json(data)
        else:
            print_lines(room_lines(data))
        return 0
    own = args.lesson and Path(args.lesson).exists()
    if args.number and not own:
        raise BadInput(f"{args.lesson}: no such folder; only a folder is followed by a lesson")
    course = Course(Path(args.lesson) if own else SHIPPED, None if args.check else home())
    chosen = args.number if own else args.lesson
    position = course.find(chosen) if chosen else None
    if args.check:
        return _check(
            course.lessons if position is None else [course.lessons[position]],
            args.output == "json",
        )
    if course.notice and (args.export or args.list):
        raise BadInput(course.notice)
    if args.export:
        print(course.results(), end="")
    elif args.list:
        steps = {name: str(record.step) for name, record in course.records.items()}
        if args.output == "json":
            print_json(
                {
                    "lessons": [
                        {"name": x.name, "title": x.title, "step": steps.get(x.name)}
                        for x in course.lessons
                    ]
                }
            )
        else:
            print_lines(
                Line(f"{n:>2}  {x.title:36}{steps.get(x.name, '')}".rstrip())
                for n, x in enumerate(course.lessons, 1)
            )
    else:
        need_terminal()
        from sandbox.tui.app import SandboxApp

        course.open(course.position if position is None else position)
        return open_app(SandboxApp(None, app_options(args), course))
    return 0


def _check(lessons: list[Lesson], as_json: bool) -> int:
    found = [(lesson.name, faults_of(lesson)) for lesson in lessons]
    proven = sum(not faults for _, faults in found)
    if as_json:
        print_json({"lessons": [{"name": name, "faults": faults} for name, faults in found]})
    else:
        for name, faults in found:
            print_lines(
                [
                    Line(name, Tone.BAD if faults else Tone.GOOD),
                    *(Line(fault, indent=1) for fault in faults),
                ]
            )
        print(f"{proven} of {count(len(lessons), 'lesson')} proven")
    return int(proven < len(lessons))

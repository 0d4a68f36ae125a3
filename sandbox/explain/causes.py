"""An event's chain of causes, as a tree."""

from sandbox.events import Event, Log
from sandbox.explain.lines import Line, Tone
from sandbox.model.times import moment

MOST_DEPTH = 8
MOST_EVENTS = 60


def explain_event(log: Log, event: Event) -> list[Line]:
    import networkx as nx  # slow to import, and only wanted here

    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_node(event.id)
    frontier = [event]
    while frontier and len(graph) < MOST_EVENTS:
        effect = frontier.pop(0)
        for cause in filter(None, map(log.get, effect.causes[:6])):
            if cause.id not in graph:
                frontier.append(cause)
            graph.add_edge(effect.id, cause.id)
    tree = nx.bfs_tree(graph, event.id, depth_limit=MOST_DEPTH)
    depths = nx.single_source_shortest_path_length(tree, event.id)

    lines = [Line(f"{moment(event.at)}  {event.message}", Tone.HEAD)]
    lines += [Line(detail, indent=1) for detail in event.details if detail not in event.message]
    if "messageId" in event.data:
        lines.append(Line(f"In GKE's logs: {event.data['messageId']}", Tone.DIM, 1))
    if len(tree) > 1:
        lines += [Line(""), Line("Because", Tone.HEAD)]
    for number in list(nx.dfs_preorder_nodes(tree, event.id))[1:]:
        if earlier := log.get(number):
            lines.append(
                Line(
                    f"└ {moment(earlier.at)}  {earlier.message}",
                    indent=depths[number] - 1,
                    link=number,
                )
            )
    if effects := [later for later in log.since(event.id + 1) if event.id in later.causes][:12]:
        lines += [
            Line(""),
            Line("It led to", Tone.HEAD),
            *(Line(f"{moment(e.at)}  {e.message}", link=e.id) for e in effects),
        ]
    return lines

apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: pending-pods-buy-nodes}
spec:
  description: >-
    Nodes come for pods that do not fit, and a DaemonSet takes its share of each.
  admission: none
  autoscaler: {profile: cce}
  timing: {nodeBoot: 3m}
  nodePools:
    - {name: general, capacity: {cpu: 4, memory: 16Gi}, nodes: 2, min: 1, max: 10}
  timeline:
    - {at: 2m, scale: deployment/web, replicas: 13}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: Pending pods buy nodes
  misconception: Nodes = CPU ÷ node size.
  setting: >-
    Now on CCE, where you pay for nodes. Two 4-core nodes run a 200m DaemonSet and six web pods of one core. In 2 minutes
    web grows to 13 pods.
  prediction:
    question: How many nodes are added?
    measure: {nodes: general}
    choices:
      - {say: "None, until the CPUs are busy", is: 2}
      - {say: "Two: 13 cores fit on four nodes", is: 4}
      - {say: Three, is: 5}
      - {say: "Seven, one for each new pod", is: 9}
    answer: Three
  run: 6m
  watch:
    - at: 1m
      say: >-
        Each bar is a node, and each block a pod. The grey sliver is the DaemonSet. It leaves 3800m, so three web pods
        fit, and the gap of 800m at the end is of no use to a fourth.
      point: node/general-1
    - at: 2m
      say: >-
        Seven new pods fit nowhere, and wait. That, and not a busy CPU, is what wakes the autoscaler. It packs them onto
        imagined nodes, three to each, and orders as many as that takes.
      point: deployment/web
      expect: [{pending: all, is: 7}]
    - at: 6m
      say: >-
        The nodes took 3 minutes to boot. Now 13 cores of pods have 20 cores of nodes, and each bar ends in a gap.
      point: node/general-5
      expect: [{nodes: general, is: 5}]
  explanation: >-
    A pod cannot be split, and a DaemonSet takes its share of every node. Count whole pods to a node, and not cores.
  by: 8m
  fromStart: true
  mayChange:
    - {object: deployment/web, fields: [resources.*.cpu], say: "web's CPU"}
  tasks:
    - say: >-
        Fit all 13 on four nodes. web needs at least 900m. Press `e` to change what it asks for.
      at: 6m
      point: deployment/web
      goals:
        - {say: Never more than 4 nodes, peakNodes: all, atMost: 4}
        - {say: 13 web pods run, running: deployment/web, is: 13}
        - {say: web keeps 900m, askedCpu: deployment/web, atLeast: 900m}
      hints:
        - Four web pods must fit on a node, beside the DaemonSet.
        - Share 3800m among four.
      solution:
        - {at: 0s, do: set resources deployment/web --requests=cpu=950m}
      wrong:
        - do: [set resources deployment/web --requests=cpu=960m]
          when: {askedCpu: deployment/web, atLeast: 951m}
          feedback: Four of those and the DaemonSet's 200m are still more than a node's 4000m.
        - do: [set resources deployment/web --requests=cpu=500m]
          when: {askedCpu: deployment/web, atMost: 899m}
          feedback: They fit, but web needs 900m, and would be starved on a full node.
        - do: [apply pool/huge --machine=c7n.16xlarge.4 --max=1 --priority=100]
          feedback: A larger machine means fewer nodes, and no smaller bill. Make do with these.
        - do: [pool general --max=4]
          feedback: Capping the pool only leaves some pod Pending, and is not allowed here.
        - do: [delete daemonset/agent]
          feedback: Every node needs its agent. Make web fit beside it.
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: agent, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 6
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 2}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web, resources: {requests: {cpu: 1000m, memory: 2Gi}}}]

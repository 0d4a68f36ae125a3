apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: the-clocks}
spec:
  description: >-
    Nodes go in rounds, with a cooldown after each.
  admission: none
  autoscaler: {profile: cce}
  timing: {nodeBoot: 3m}
  nodePools:
    - {name: big, capacity: {cpu: 16, memory: 64Gi}, nodes: 1, autoscaling: false}
    - {name: work, capacity: {cpu: 4, memory: 16Gi}, nodes: 14, max: 14, labels: {role: work}}
  timeline:
    - {at: 2m, scale: deployment/batch, replicas: 0}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: The clocks
  misconception: Nodes go after ten minutes.
  setting: >-
    After 2 minutes a batch ends on 14 nodes. Twelve are left idle, and two keep a small pod. A node may go once it has
    been unneeded for 10 minutes.
  prediction:
    question: When does the last one go?
    measure: {last: ScaleIn}
    choices:
      - {say: After about 12 minutes, atMost: 15m}
      - {say: After about 22 minutes, atLeast: 20m, atMost: 25m}
      - {say: After about 42 minutes, atLeast: 40m, atMost: 45m}
      - {say: After more than an hour, atLeast: 1h}
    answer: After about 42 minutes
  run: 45m
  watch:
    - at: 3m
      say: >-
        The batch has ended. Each tile is a node, and all 14 have begun their 10 minutes together. The two small pods
        would fit on big.
      point: pool/work
      expect: [{node: work-1, is: unneeded}, {node: work-14, is: unneeded}]
    - at: 13m
      say: >-
        All 14 were due, but nodes go in rounds: up to ten idle ones, or one with pods. Ten have gone. Now a cooldown of
        10 minutes runs, under the picture, and no other may leave.
      point: node/work-11
      expect: [{nodes: work, is: 4}]
    - at: 23m
      say: >-
        The second round took the other two idle nodes, and began another cooldown. The last two have pods, so each needs
        a round of its own.
      point: node/work-13
      expect: [{nodes: work, is: 2}]
  explanation: >-
    Ten went at minute 12, two at 22, one at 32 and one at 42. The cooldowns took three times as long as the wait.
  by: 15m
  fromStart: true
  mayChange:
    - {setting: scale-down-delay-after-delete, say: one setting; which one is the puzzle}
  tasks:
    - say: >-
        Have all 14 gone within 15 minutes, with one setting. `enter` changes a setting, and `1` shows the stage.
      at: 13m
      view: Settings
      goals:
        - {say: No work node is left, nodes: work, is: 0}
        - {say: Both api pods run, running: deployment/api, is: 2}
      hints:
        - The nodes are due in time. What comes between the rounds?
        - Shorten Cooldown Time after scale-in; 0s is allowed.
      solution:
        - {at: 0s, do: set scale-down-delay-after-delete=0s}
      wrong:
        - do: [set scale-down-delay-after-delete=4m]
          when: {setting: scale-down-delay-after-delete, atLeast: 1s}
          feedback: That is the setting. But there are four rounds, so three cooldowns must fit between minutes 12 and 15.
        - do: [set scale-down-unneeded-time=0s]
          feedback: Without the 10 minutes' wait, every short lull would cost a node. The delay is between the rounds.
        - do: [set scale-down-unneeded-time=0s --pool=work, set scale-down-delay-after-delete=4m]
          feedback: The pool must keep its 10 minutes' wait too. The delay is between the rounds.
        - do: [set max-scale-down-parallelism=14]
          feedback: That saves one round, but each node with a pod still needs its own.
        - do: [pool work --nodes=0]
          feedback: The nodes are the autoscaler's to remove.
  afterwards:
    - at: 45m
      say: >-
        A twist: the same run with your setting, but a job elsewhere adds a node every 8 minutes. Each scale-out starts
        a 10-minute cooldown of its own, so after 45 minutes not one of the 14 has gone.
      point: pool/work
      do:
        - {at: 0s, nodePool: {name: jobs, capacity: {cpu: 4, memory: 16Gi}, max: 10, labels: {role: jobs}}}
        - at: 0s
          apply:
            apiVersion: batch/v1
            kind: CronJob
            metadata: {name: render}
            spec:
              schedule: "*/8 * * * *"
              jobTemplate:
                spec:
                  template:
                    metadata: {annotations: {autopilot-sandbox/run-for: 1h}}
                    spec:
                      restartPolicy: Never
                      nodeSelector: {role: jobs}
                      containers: [{name: render, image: render, resources: {requests: {cpu: 3, memory: 4Gi}}}]
      expect: [{nodes: work, is: 14}, {events: ScaleIn, is: 0}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: batch}
spec:
  replicas: 14
  selector: {matchLabels: {app: batch}}
  template:
    metadata: {labels: {app: batch}}
    spec:
      nodeSelector: {role: work}
      containers: [{name: batch, image: batch, resources: {requests: {cpu: 3000m, memory: 4Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: api-1
  labels: {app: api}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: api, controller: true}]
spec:
  nodeName: work-13
  containers: [{name: api, image: api, resources: {requests: {cpu: 500m, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: api-2
  labels: {app: api}
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: api, controller: true}]
spec:
  nodeName: work-14
  containers: [{name: api, image: api, resources: {requests: {cpu: 500m, memory: 1Gi}}}]

apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: steps-and-ratios}
spec:
  description: >-
    Autopilot rounds CPU up in steps, and raises it to suit the memory.
  admission: autopilot-2021
  autoscaler: {profile: autopilot}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: Steps and ratios
  view: Workloads
  misconception: You get the CPU that you ask for.
  setting: >-
    On Autopilot, trio's three containers ask for 320m in all. cache asks for a round 250m, with 4Gi of memory.
  prediction:
    question: How much CPU does cache get?
    measure: {cpu: deployment/cache}
    choices:
      - {say: "250m, as it asks", is: 250m}
      - {say: 500m, is: 500m}
      - {say: 750m, is: 750m}
      - {say: 1000m, is: 1000m}
    answer: 750m
  run: 0s
  explanation: >-
    A pod's CPU comes in steps of 250m, so trio's 320m becomes 500m. Memory moves it too: a core may have at most
    6.5Gi. cache's 4Gi needs 616m, and the next step is 750m. One millicore or one Mi too many costs a whole step.
  task: >-
    Trim trio to the lowest step, leaving app 120m. Give cache the most memory that 500m allows. Press e on
    each.
  by: 10m
  goals:
    - {say: trio gets 250m, cpu: deployment/trio, is: 250m}
    - {say: "trio's app keeps 120m", cpu: deployment/trio, container: app, atLeast: 120m}
    - {say: cache gets 500m, cpu: deployment/cache, is: 500m}
    - {say: cache has all the memory allowed, memory: deployment/cache, atLeast: 3328Mi}
  hints:
    - "The step is the pod's: trio's three must add up to 250m or less."
    - Half a core may have half of 6.5Gi, and 1Gi is 1024Mi.
  solution:
    - {at: 0s, do: set resources deployment/trio -c app --requests=cpu=120m}
    - {at: 0s, do: set resources deployment/trio -c proxy --requests=cpu=60m}
    - {at: 0s, do: "set resources deployment/cache --requests=cpu=500m,memory=3328Mi"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: trio}
spec:
  selector: {matchLabels: {app: trio}}
  template:
    metadata: {labels: {app: trio}}
    spec:
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 170m, memory: 512Mi}}}
        - {name: proxy, image: proxy, resources: {requests: {cpu: 80m, memory: 512Mi}}}
        - {name: logs, image: logs, resources: {requests: {cpu: 70m, memory: 512Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache}
spec:
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      containers: [{name: cache, image: cache, resources: {requests: {cpu: 250m, memory: 4Gi}}}]

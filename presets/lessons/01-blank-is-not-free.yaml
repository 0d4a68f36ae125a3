apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: blank-is-not-free}
spec:
  description: >-
    A pod without requests gets Autopilot's defaults, and is billed for them.
  admission: autopilot-2021
  autoscaler: {profile: autopilot}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: Blank is not free
  view: Workloads
  misconception: No requests, no bill.
  setting: >-
    On GKE Autopilot, web has one pod with two containers, app and sidecar. Neither asks for any CPU or memory.
  prediction:
    question: What size of pod do you pay for?
    measure: {cpu: deployment/web}
    choices:
      - {say: "None: it asks for nothing", is: 0}
      - {say: "The smallest pod: 250m of CPU", is: 250m}
      - {say: Half a core and 2Gi, is: 500m}
      - {say: A whole core and 4Gi, is: 1000m}
    answer: A whole core and 4Gi
  run: 0s
  explanation: >-
    Autopilot fills in every blank: 500m and 2Gi for each container, however little it does. Two containers make 1000m
    and 4Gi. You pay for what is admitted, not for what is used, so this pod costs $47 a month.
  task: >-
    app needs 200m and 400Mi, sidecar 50m and 112Mi. Ask for just that: press e on web. Enter applies it.
  by: 10m
  goals:
    - {say: app asks for 200m, askedCpu: deployment/web, container: app, atLeast: 200m}
    - {say: app asks for 400Mi, askedMemory: deployment/web, container: app, atLeast: 400Mi}
    - {say: sidecar asks for 50m, askedCpu: deployment/web, container: sidecar, atLeast: 50m}
    - {say: sidecar asks for 112Mi, askedMemory: deployment/web, container: sidecar, atLeast: 112Mi}
    - {say: It costs about $10 a month, monthly: deployment/web, atLeast: 10, atMost: 10.50}
  hints:
    - Each container has its own requests. Fill in both.
    - "Write the units: 200m is a fifth of a core, and 200 is 200 cores."
  solution:
    - {at: 0s, do: "set resources deployment/web -c app --requests=cpu=200m,memory=400Mi"}
    - {at: 0s, do: "set resources deployment/web -c sidecar --requests=cpu=50m,memory=112Mi"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: app}
        - {name: sidecar, image: sidecar}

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
  misconception: No requests, no bill.
  view: Workloads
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
  run: 3m
  watch:
    - at: 0s
      say: >-
        Autopilot fills in every blank as it admits a pod: 500m and 2Gi for each container, however little it does.
        Two containers make a whole core, and a node is ordered for it.
      view: Cluster
      point: deployment/web
      expect: [{cpu: deployment/web, is: 1000m}, {memory: deployment/web, is: 4Gi}]
    - at: 3m
      say: >-
        The pod runs, and the bill in the top line has started: $0.06 an hour, or $47 a month. That is for the pod's
        block alone. The rest of the node is Google's affair.
      view: Cluster
      point: cost
      expect: [{monthly: deployment/web, atLeast: 46.50, atMost: 47.49}]
  explanation: >-
    You pay for what is admitted, not for what is asked or used. A blank request is a large one.
  by: 10m
  fromStart: true
  mayChange:
    - {object: deployment/web, fields: [resources]}
  tasks:
    - say: >-
        app needs 200m and 400Mi, and sidecar 50m and 112Mi. Ask for just that: `e` opens web, `tab` moves on, and
        `enter` applies it.
      at: 3m
      view: Cluster
      point: deployment/web
      goals:
        - {say: About $10 a month, monthly: deployment/web, atLeast: 10, atMost: 10.50}
        - {say: app 200m, askedCpu: deployment/web, container: app, atLeast: 200m}
        - {say: app 400Mi, askedMemory: deployment/web, container: app, atLeast: 400Mi}
        - {say: sidecar 50m, askedCpu: deployment/web, container: sidecar, atLeast: 50m}
        - {say: sidecar 112Mi, askedMemory: deployment/web, container: sidecar, atLeast: 112Mi}
      hints:
        - Each container has its own requests. Fill in both.
        - "Write the units: 200m is a fifth of a core, and 200 is 200 cores."
      solution:
        - {at: 0s, do: "set resources deployment/web -c app --requests=cpu=200m,memory=400Mi"}
        - {at: 0s, do: "set resources deployment/web -c sidecar --requests=cpu=50m,memory=112Mi"}
      wrong:
        - do: ["set resources deployment/web -c app --requests=cpu=200m,memory=400Mi"]
          when: {askedCpu: deployment/web, container: sidecar, is: 0}
          feedback: sidecar's CPU is still blank, so it still gets the default of 500m. Give it its 50m and 112Mi too.
        - do: ["set resources deployment/web --requests=cpu=200m,memory=400Mi"]
          when: {askedCpu: deployment/web, atLeast: 251m}
          feedback: Together the two ask for over 250m, and CPU is sold in steps of 250m. app needs 200m, and sidecar 50m.
        - do: [scale deployment/web --replicas=0]
          feedback: The number of pods is not what is wrong. web must go on running, as one pod.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: app}
        - {name: sidecar, image: sidecar}

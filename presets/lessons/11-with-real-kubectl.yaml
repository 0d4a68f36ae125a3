apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: with-real-kubectl}
spec:
  description: >-
    A Pending pod, a budget and a drain, from a second terminal.
  admission: none
  autoscaler: {profile: cce}
  timing: {nodeBoot: 3m}
  nodePools:
    - {name: general, capacity: {cpu: 4, memory: 16Gi}, nodes: 2, min: 1, max: 4}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: With real kubectl
  misconception: Pending means wait.
  kubectl: true
  setting: >-
    Two 4-core nodes run web, and the pool may grow to four. Someone has just deployed report, and written 5 for its
    CPU where they meant 500m.
  prediction:
    question: How many nodes are there after 10 minutes?
    measure: {nodes: general}
    choices:
      - {say: Two, is: 2}
      - {say: "Three: one more for report", is: 3}
      - {say: "Four: 5 cores need two more", is: 4}
    answer: Two
  run: 10m
  watch:
    - at: 10m
      say: report has waited for 10 minutes, and the pool has not grown. It is wider than a whole node.
      point: deployment/report
      expect: [{pending: deployment/report, is: 1}]
  explanation: >-
    report would not fit a new node either, so none is added. On a real cluster you have no picture of that, only kubectl.
  by: 24h
  mayChange:
    - {object: deployment/report, fields: [resources]}
    - {object: pdb/*, actions: [create]}
    - {object: node/general-1, actions: [drain]}
  tasks:
    - say: >-
        See why it waits: `kubectl describe pod report-1`. Then give it what was meant: `kubectl set resources
        deployment/report --requests=cpu=500m`.
      point: deployment/report
      goals:
        - {say: report runs, running: deployment/report, is: 1}
        - {say: It asks for 500m, askedCpu: deployment/report, is: 500m}
      hints:
        - Paste the export line, from the foot of this screen, in another terminal. If there is none, type each command after a colon here.
      solution:
        - {at: 0s, do: set resources deployment/report --requests=cpu=500m}
      wrong:
        - do: [delete pod/report-1]
          feedback: Its Deployment makes another, just as large. Change the Deployment.
    - say: >-
        general-1 is due for repair. First guard web: `kubectl create pdb web --selector=app=web --min-available=3`.
        `kubectl get pdb` shows what it allows.
      point: deployment/web
      goals:
        - {say: The budget web keeps 3 pods, field: pdb/web, path: spec.minAvailable, is: "3"}
        - {say: It selects web, field: pdb/web, path: spec.selector.matchLabels.app, is: web}
      hints:
        - If yours is wrong, kubectl delete pdb web, and create it again.
      solution:
        - {at: 0s, do: create pdb web --selector=app=web --min-available=3}
      wrong:
        - do: [create pdb web --selector=app=web --min-available=4]
          when: {field: pdb/web, path: spec.minAvailable, is: "4"}
          feedback: With 4 of 4 pods needed, no drain could ever evict one. Delete it, and ask for 3.
    - say: >-
        Now `kubectl drain general-1`. It evicts one web pod, and must wait for the next: press `space` here, and watch
        the budget let them go in turn.
      point: node/general-1
      goals:
        - {say: general-1 is emptied and goes, node: general-1, is: gone}
        - {say: web keeps its budget, underBudget: pdb/web, is: 0s}
        - {say: Nothing waits, pending: all, is: 0}
      hints:
        - Time passes only while this window plays. From over there, kubectl annotate clock main skip=5m moves it too.
      solution:
        - {at: 0s, do: drain general-1}
      wrong:
        - do: [delete node/general-1]
          feedback: That takes all its pods at once, whatever their budget. A drain asks first.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web, resources: {requests: {cpu: 1200m, memory: 2Gi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: report}
spec:
  selector: {matchLabels: {app: report}}
  template:
    metadata: {labels: {app: report}}
    spec:
      containers: [{name: report, image: report, resources: {requests: {cpu: 5, memory: 1Gi}}}]

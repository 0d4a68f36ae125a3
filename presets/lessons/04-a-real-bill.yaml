apiVersion: autopilot-sandbox/v1
kind: Scenario
metadata: {name: a-real-bill}
spec:
  description: >-
    Twelve small services cost twice what their requests add up to.
  admission: autopilot-2021
  autoscaler: {profile: autopilot}
---
apiVersion: autopilot-sandbox/v1
kind: Lesson
spec:
  title: A real bill
  misconception: I pay for my requests.
  view: Workloads
  setting: >-
    A shop has twelve small services, one pod each. Together they ask for 1550m and 1672Mi. At Autopilot's prices that
    would be $56 a month.
  prediction:
    question: What is the bill?
    measure: {monthly: all}
    choices:
      - {say: About $56, atMost: 65}
      - {say: About $80, atLeast: 65.01, atMost: 100}
      - {say: About $130, atLeast: 100.01, atMost: 160}
      - {say: About $280, atLeast: 160.01}
    answer: About $130
  run: 3m
  watch:
    - at: 0s
      say: >-
        Each pod is rounded up on its own, and none is smaller than 250m and 512Mi. mailer asks for 25m, and pays for
        ten times that.
      point: deployment/mailer
      expect: [{askedCpu: deployment/mailer, is: 25m}, {cpu: deployment/mailer, is: 250m}]
    - at: 3m
      say: >-
        On the stage nearly all the blocks are alike, whatever was asked. 1550m has become 3250m, and the bill is $0.18
        an hour: $128 a month, or 2.3 times the sum of the requests.
      view: Cluster
      point: cost
      expect: [{monthly: all, is: 128.35}]
  explanation: >-
    Many small pods pay for many minimums. Trimming a pod that is under the minimum already saves nothing.
  by: 10m
  fromStart: true
  mayChange:
    - {object: deployment/search, fields: [resources.*.cpu], say: the requests that each task is about}
    - {object: deployment/mailer, fields: [resources], say: the requests that each task is about}
  tasks:
    - say: >-
        Only one service gets cheaper when it is trimmed. Find it in the list, and trim it with `e`, down to the step
        below and no further.
      at: 3m
      goals:
        - {say: The bill is under $121, monthly: all, atMost: 121}
        - {say: It is trimmed no further, askedCpu: deployment/search, atLeast: 250m}
        - {say: 12 services run, pending: all, is: 0}
      hints:
        - Look for the pod that gets more than the minimum of 250m.
        - search asks for 280m, just over a step.
      solution:
        - {at: 0s, do: set resources deployment/search --requests=cpu=250m}
      wrong:
        - do: [set resources deployment/thumbnails --requests=cpu=100m]
          feedback: That service gets the minimum of 250m already, so trimming it saves nothing.
        - do: [set resources deployment/mailer --requests=cpu=10m]
          when: {askedCpu: deployment/mailer, atMost: 24m}
          feedback: mailer gets the minimum of 250m whatever it asks for, so trimming it saves nothing.
        - do: [set resources deployment/search --requests=cpu=250m, set resources deployment/mailer --requests=cpu=8]
          when: {cpu: deployment/mailer, atLeast: 251m}
          feedback: mailer now costs more than it did. It is the whole bill that counts.
        - do: [scale deployment/search --replicas=0]
          feedback: The shop needs all twelve of its services, with one pod each.
    - say: >-
        Autopilot rewrites mailer at every deploy, so a GitOps tool sees drift for ever. Make its manifest ask for just
        what it gets.
      at: 3m
      point: deployment/mailer
      goals:
        - {say: mailer asks for its CPU, askedCpu: deployment/mailer, is: 250m}
        - {say: and for its memory, askedMemory: deployment/mailer, is: 512Mi}
      hints:
        - Its row shows both figures, after the arrows. They cost no more.
      solution:
        - {at: 0s, do: "set resources deployment/mailer --requests=cpu=250m,memory=512Mi"}
  afterwards:
    - at: 3m
      say: >-
        One command does that for all twelve. `E` exports the shop, and `autopilot-sandbox admit -f FILE -o yaml` prints
        each manifest as admitted. Admitting those again changes nothing.
      point: deployment/mailer
    - at: 3m
      do: [{at: 0s, do: rules autopilot-2026 --recreate}]
      say: >-
        Those were 2021's rules. Here are today's, on a cluster with bursting: the minimum is 50m, there are no steps,
        and the same shop costs $66 a month. Now every trim counts. Which of your pods would you trim?
      expect: [{monthly: all, atLeast: 65.50, atMost: 66.49}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: storefront}
spec:
  selector: {matchLabels: {app: storefront}}
  template:
    metadata: {labels: {app: storefront}}
    spec:
      containers: [{name: storefront, image: storefront, resources: {requests: {cpu: 150m, memory: 192Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: accounts}
spec:
  selector: {matchLabels: {app: accounts}}
  template:
    metadata: {labels: {app: accounts}}
    spec:
      containers: [{name: accounts, image: accounts, resources: {requests: {cpu: 80m, memory: 96Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: basket}
spec:
  selector: {matchLabels: {app: basket}}
  template:
    metadata: {labels: {app: basket}}
    spec:
      containers: [{name: basket, image: basket, resources: {requests: {cpu: 120m, memory: 128Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: catalog}
spec:
  selector: {matchLabels: {app: catalog}}
  template:
    metadata: {labels: {app: catalog}}
    spec:
      containers: [{name: catalog, image: catalog, resources: {requests: {cpu: 200m, memory: 256Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: invoices}
spec:
  selector: {matchLabels: {app: invoices}}
  template:
    metadata: {labels: {app: invoices}}
    spec:
      containers: [{name: invoices, image: invoices, resources: {requests: {cpu: 40m, memory: 64Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer}
spec:
  selector: {matchLabels: {app: mailer}}
  template:
    metadata: {labels: {app: mailer}}
    spec:
      containers: [{name: mailer, image: mailer, resources: {requests: {cpu: 25m, memory: 48Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  selector: {matchLabels: {app: orders}}
  template:
    metadata: {labels: {app: orders}}
    spec:
      containers: [{name: orders, image: orders, resources: {requests: {cpu: 180m, memory: 160Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: payments}
spec:
  selector: {matchLabels: {app: payments}}
  template:
    metadata: {labels: {app: payments}}
    spec:
      containers: [{name: payments, image: payments, resources: {requests: {cpu: 100m, memory: 128Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reviews}
spec:
  selector: {matchLabels: {app: reviews}}
  template:
    metadata: {labels: {app: reviews}}
    spec:
      containers: [{name: reviews, image: reviews, resources: {requests: {cpu: 60m, memory: 80Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search}
spec:
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      containers: [{name: search, image: search, resources: {requests: {cpu: 280m, memory: 224Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stock}
spec:
  selector: {matchLabels: {app: stock}}
  template:
    metadata: {labels: {app: stock}}
    spec:
      containers: [{name: stock, image: stock, resources: {requests: {cpu: 75m, memory: 96Mi}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: thumbnails}
spec:
  selector: {matchLabels: {app: thumbnails}}
  template:
    metadata: {labels: {app: thumbnails}}
    spec:
      containers: [{name: thumbnails, image: thumbnails, resources: {requests: {cpu: 240m, memory: 200Mi}}}]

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
  view: Workloads
  misconception: The bill is the sum of my requests.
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
  run: 0s
  explanation: >-
    The bill is $128.35. Each pod is rounded up on its own, and none is smaller than 250m: mailer asks for 25m and
    pays for ten times that. So 1550m becomes 3250m. Trimming a pod that is under the minimum saves nothing.
  task: >-
    Only one service gets cheaper when it is trimmed. Find it in the list, and trim it with e, down to the step
    below and no further.
  by: 10m
  goals:
    - {say: The dearest costs about $10 a month, monthly: deployment/search, atLeast: 10, atMost: 10.50}
    - {say: It still asks for all that it pays for, askedCpu: deployment/search, atLeast: 250m}
    - {say: No pod is Pending, pending: all, is: 0}
  hints:
    - Look for the pod that gets more than the minimum of 250m.
    - search asks for 280m, just over a step.
  solution:
    - {at: 0s, do: set resources deployment/search --requests=cpu=250m}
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

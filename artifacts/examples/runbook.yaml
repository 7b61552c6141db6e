# A Book with a text. To read it: kubectl port-forward service/runbook-book 8000:80
apiVersion: christianb93.github.com/v1
kind: Book
metadata:
  name: runbook
spec:
  title: Shop runbook
  author: The platform team
  text: |
    What to do when the shop is slow. Start with [the size](#is-it-large-enough).

    ## Is it large enough?

    ```sh
    kubectl get tds shop
    ```

    | Rule | When | Pods |
    |---|---|--:|
    | `office` | Weekdays, 08:30 to 17:00 | 6 |
    | `night` | 22:00 to 06:00 | 1 |

    > The times are Berlin's.

    ### If it is stalled

    1. Read the message: `kubectl describe tds <name>`
    2. Do what it says.

    ## Afterwards

    - [x] Tell support 📣
    - [ ] Write down what happened

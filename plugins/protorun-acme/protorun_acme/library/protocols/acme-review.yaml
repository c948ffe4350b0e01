protorun: 1
name: acme-review
description: Three reviewers read a proposal blind. Most must approve, and security holds a veto.

inputs:
  brief: {type: string, description: The proposal.}
  policies:
    type: string
    description: The policies to review against, each with an id such as POL-1.
    default: |
      POL-1: Customer data is encrypted at rest.
      POL-2: Every service has an owner on call.

seats:
  security: {role: acme-security}
  operations: {system: You will be on call for this design.}
  product: {system: You speak for the customers.}

preamble: |
  The policies: {{ inputs.policies | quote }}
  The proposal: {{ inputs.brief | quote }}

rounds:
  - id: review
    ask: [security, operations, product]
    quorum: 2
    prompt: List your concerns, citing a policy by its id where one applies. Then vote.
    output:
      type: object
      required: [concerns, approve]
      properties:
        concerns: {type: array, items: {type: string}}
        approve: {type: boolean}
    validate:
      - {use: acme-policies, at: concerns, source: policies}
    ledger:
      concern: {at: concerns, prefix: C}

  - id: decision
    judge: {use: acme-veto, from: review, field: approve, holders: [security]}

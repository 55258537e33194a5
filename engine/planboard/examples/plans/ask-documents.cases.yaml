# The pins are sample data, written for this example. No model gave them. Remove them to test your own model.
- name: A follow-up about the warranty
  sample: true
  inputs: {documents: [kettle-warranty.md, kettle-care.md]}
  turns:
    - say: How long does the warranty last?
      pins:
        query: how long the warranty lasts
        answer: The warranty lasts **two years** from the day of purchase [1].
      expect: {result: {contains: two years}}
    - say: And what does it cover?
      pins:
        query: what the warranty covers
        answer: |-
          It covers three parts [1]:

          - the heating plate
          - the switch
          - the lid

          It does **not** cover a dropped kettle.
  expect: {result: {of: "#passages", contains: dropped kettle}}
- name: A question that the files do not answer
  sample: true
  inputs: {documents: [kettle-care.md]}
  turns: ["Which colours are there?"]
  pins: {query: colours on offer, answer: The documents do not say which colours there are.}
  expect: {result: {contains: do not say}}

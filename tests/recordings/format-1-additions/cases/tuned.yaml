tools:
- name: get_order
  description: Look up one order by its number.
  parameters:
    type: object
    properties:
      id:
        type: integer
  read_only: true
- name: refund_order
  description: Handle it.
  parameters:
    type: object
    properties: {}
sample: true
models:
- openai-chat/m
cases:
- ask: Where bihcee ghaaie haehcj jaafjd
  expect: get_order
- ask: Refund ceacee ccceca ifgbji bdhhje
  expect: refund_order
- ask: Hello igdfii ffache bfhgde fhfdea
  expect: none
- ask: Where ahjfdb fjhfic fjfecf jahiih
  expect: get_order
- ask: Refund iffeai fbfedd fggeac bfihhi
  expect: refund_order
- ask: Hello cigaaa hcbgda bfbche deadeb
  expect: none
- ask: Where bifcgi aabhbh gfcjhf cgdfdg
  expect: get_order
- ask: Refund acjidi djheca iaijfb ijhfdd
  expect: refund_order
- ask: Hello cgebbg cediia cdjhdc gijdig
  expect: none
- ask: Where ejchab jchgid dcigji bfbaai
  expect: get_order
- ask: Refund hidghd fcacif jechia gabiac
  expect: refund_order
- ask: Hello jebbch bjdjjc cebgaa jcfeda
  expect: none
- ask: Where jjjbcg jfggcf dcacje ggjddd
  expect: get_order
- ask: Refund diiddf ffcaca faagch eibfha
  expect: refund_order
- ask: Hello jbhjid bfjcib jadjij ihgbeb
  expect: none
- ask: Where hgcaji ffiedd cagefa dbbcid
  expect: get_order
- ask: Refund egcaff geghce ecefjj cgaafi
  expect: refund_order
- ask: Hello bhidgi dhhfii jfbccf haghdf
  expect: none
- ask: Where bhajig cjjbhi ghejjd iebdbj
  expect: get_order
- ask: Refund jbgebc chabea ggiccf cfcghi
  expect: refund_order
- ask: Hello jfeihf dcbibh fjhjbf fdfdfa
  expect: none
- ask: Where eeddhg egdcac fiifje iehjdb
  expect: get_order
- ask: Refund gfdade eifhih ehggge ggjhih
  expect: refund_order
- ask: Hello igdchi fbieea fhedga fjgegg
  expect: none
- ask: Where ccicai fdfhbg hicgcf bhidcj
  expect: get_order
- ask: Refund hiaigd ehhbgb jejhgc fbbhdh
  expect: refund_order
- ask: Hello chhdbd eabafi cahijg dibgad
  expect: none
- ask: Where edbcie fchdfj jahidd fjdihb
  expect: get_order
- ask: Refund jabgad beijaa iacbaa ghgigd
  expect: refund_order
- ask: Hello gjgcaj fdgffa debieg hhhhcj
  expect: none
- ask: Where bjiiaa iedjaf ebdhia faiaad
  expect: get_order
- ask: Refund hdbhii decfdd hjfbge jhihfi
  expect: refund_order
- ask: Hello icbdfa dfaigd cddhff bjddaj
  expect: none
- ask: Where ejjjij jibffj hhhdjg eejfbb
  expect: get_order
- ask: Refund gfjbeh aafcbc gfaaig biadih
  expect: refund_order
- ask: Hello cifiie gfjhhi jcchhf eeihfa
  expect: none
- ask: Where iebcga bdihjf ffffij egddff
  expect: get_order
- ask: Refund fjbgjh fdejig ijideh dhedeb
  expect: refund_order
- ask: Hello deabci fcjcfh gehehe jhabjc
  expect: none
- ask: Where acejdh iagjff djjbfe gbcceh
  expect: get_order
- ask: Refund ihgadg cfjbib djcfei jceifc
  expect: refund_order
- ask: Hello hdeajg jjcfeh iccheb bffjfg
  expect: none
- ask: Where becgcc dedgbi gfadgg iidedb
  expect: get_order
- ask: Refund bcafhf gcbfie aadgac gjdgfa
  expect: refund_order
- ask: Hello dbchga ahbdca abdjgc gcfdjd
  expect: none

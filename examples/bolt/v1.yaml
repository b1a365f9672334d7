# deno-fmt-ignore-file
---
header:
  profile-version: 1
  binary-name:     'examples/demo/v1'
  binary-build-id: ba1061868eb674baa0f891d2137d222ea1123b40
  profile-flags:   [ lbr ]
  profile-origin:  branch profile reader
  profile-events:  ''
  dfs-order:       false
  hash-func:       xxh3
functions:
  - name:            _init
    fid:             1
    hash:            0xA4597C63995DE6B7
    exec:            1
    extern:          1
    nblocks:         3
    blocks:
      - bid:             0
        insns:           4
        hash:            0xFB00E01849530000
        exec:            1
        succ:            [ { bid: 2, cnt: 1 }, { bid: 1, cnt: 0 } ]
      - bid:             2
        insns:           2
        hash:            0x27E309B7820012
  - name:            'main.cold/1'
    fid:             2
    hash:            0xA6B80D4F68E8919
    exec:            1
    nblocks:         5
    blocks:
      - bid:             0
        insns:           2
        hash:            0x21005F1AA26B0000
        exec:            1
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           10
        hash:            0x1DC68F2F8B6F0006
        calls:           [ { off: 0x0, fid: 17, cnt: 1 }, { off: 0x14, fid: 16, cnt: 1 }, { off: 0x19, fid: 19, cnt: 1 }, { off: 0x25, fid: 3, disc: 1, cnt: 1 } ]
        succ:            [ { bid: 2, cnt: 0 } ]
  - name:            main
    fid:             3
    hash:            0x7E66F5B7CF8277E9
    exec:            1
    nblocks:         8
    blocks:
      - bid:             0
        insns:           8
        hash:            0x67001A0EEBB40000
        exec:            1
        succ:            [ { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           4
        hash:            0x6D83C83CF2CA001B
        exec:            2
        calls:           [ { off: 0x9, fid: 13, cnt: 2 } ]
        succ:            [ { bid: 2, cnt: 2 } ]
      - bid:             2
        insns:           10
        hash:            0x3767AEB7D8BC0029
        exec:            1
        calls:           [ { off: 0x19, fid: 12, cnt: 1 }, { off: 0x26, fid: 11, cnt: 1 } ]
        succ:            [ { bid: 3, cnt: 1 } ]
      - bid:             3
        insns:           7
        hash:            0x74282489D9F30058
        calls:           [ { off: 0xA, fid: 14, cnt: 100000 } ]
        succ:            [ { bid: 3, cnt: 99999 }, { bid: 4, cnt: 1 } ]
      - bid:             4
        insns:           9
        hash:            0xA37DA4A1CA20070
        calls:           [ { off: 0x12, fid: 9, cnt: 1 } ]
        succ:            [ { bid: 5, cnt: 1 } ]
      - bid:             5
        insns:           4
        hash:            0x18C5FFCE521400A0
        succ:            [ { bid: 5, cnt: 8191 }, { bid: 6, cnt: 1 } ]
      - bid:             6
        insns:           17
        hash:            0xAA958A3C700AC
        calls:           [ { off: 0x9, fid: 16, cnt: 1 }, { off: 0x16, fid: 10, cnt: 1 }, { off: 0x26, fid: 16, cnt: 1 } ]
      - bid:             7
        insns:           3
        hash:            0x82DB055800E7
        calls:           [ { off: 0x6, fid: 2, cnt: 1 } ]
  - name:            _start
    fid:             4
    hash:            0x59C9B49D6CEDF039
    exec:            0
    nblocks:         1
    blocks:
      - bid:             0
        insns:           12
        hash:            0x4B35FF400000
        calls:           [ { off: 0x1B, fid: 0, cnt: 1 } ]
  - name:            'deregister_tm_clones/1'
    fid:             5
    hash:            0xFB3EA3E1E1F246AD
    exec:            1
    nblocks:         6
    blocks:
      - bid:             0
        insns:           4
        hash:            0xB50025915B920000
        exec:            1
        succ:            [ { bid: 4, cnt: 1 }, { bid: 1, cnt: 0 } ]
      - bid:             4
        insns:           1
        hash:            0xFB16F5F3AF0028
  - name:            'register_tm_clones/1'
    fid:             6
    hash:            0x7C86588DB3B12D59
    exec:            1
    nblocks:         6
    blocks:
      - bid:             0
        insns:           9
        hash:            0xB5002951BD4B0000
        exec:            1
        succ:            [ { bid: 4, cnt: 1 }, { bid: 1, cnt: 0 } ]
      - bid:             4
        insns:           1
        hash:            0x9716F5F3AF0038
  - name:            '__do_global_dtors_aux/1'
    fid:             7
    hash:            0x76AE349C9F8265AC
    exec:            1
    extern:          1
    nblocks:         7
    blocks:
      - bid:             0
        insns:           3
        hash:            0x91009260B7B80000
        exec:            1
        succ:            [ { bid: 5, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           4
        hash:            0xBE82D1453A19000D
        succ:            [ { bid: 3, cnt: 0 }, { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           2
        hash:            0xFA5C5C61F2CA001B
        calls:           [ { off: 0x7, fid: 23, cnt: 1 } ]
        succ:            [ { bid: 3, cnt: 1 } ]
      - bid:             3
        insns:           4
        hash:            0x2080D634690027
        calls:           [ { off: 0x0, fid: 5, cnt: 1 } ]
  - name:            'frame_dummy/1'
    fid:             8
    hash:            0x531645253025DFCF
    exec:            1
    extern:          1
    nblocks:         2
    blocks:
      - bid:             0
        insns:           2
        hash:            0x10789E320000
        exec:            1
        calls:           [ { off: 0x4, fid: 6, cnt: 1 } ]
  - name:            _Z11post_totalsR6LedgerPK5Orderm
    fid:             9
    hash:            0x64CF4E512219E84
    exec:            1
    nblocks:         8
    blocks:
      - bid:             0
        insns:           2
        hash:            0xA10054ED17410000
        exec:            1
        succ:            [ { bid: 7, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           5
        hash:            0x5E73304661EC0009
        succ:            [ { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           15
        hash:            0x1E664C870D7C0028
        succ:            [ { bid: 5, cnt: 21017 }, { bid: 6, cnt: 78983 } ]
      - bid:             4
        insns:           5
        hash:            0x576E7244883C0060
        succ:            [ { bid: 6, cnt: 18017 }, { bid: 5, cnt: 12991 } ]
      - bid:             5
        insns:           2
        hash:            0xCBF4BB4C17410072
        succ:            [ { bid: 4, cnt: 31008 }, { bid: 6, cnt: 3000 } ]
      - bid:             6
        insns:           7
        hash:            0x1329A41858280077
        succ:            [ { bid: 2, cnt: 99999 }, { bid: 7, cnt: 1 } ]
      - bid:             7
        insns:           1
        hash:            0x1E16F5F3AF0092
  - name:            _ZN4util8checksumEPKvm
    fid:             10
    hash:            0x3490C999F4C048AA
    exec:            1
    nblocks:         7
    blocks:
      - bid:             0
        insns:           2
        hash:            0xB500C49717410000
        exec:            1
        succ:            [ { bid: 6, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           3
        hash:            0x473C3F563C50005
        succ:            [ { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           4
        hash:            0xF261D9494BBA0010
        succ:            [ { bid: 3, cnt: 131072 } ]
      - bid:             3
        insns:           9
        hash:            0xEBE7282FA9560020
        succ:            [ { bid: 3, cnt: 917504 }, { bid: 4, cnt: 131072 } ]
      - bid:             4
        insns:           3
        hash:            0xEFF2C48152140038
        succ:            [ { bid: 2, cnt: 131071 }, { bid: 5, cnt: 1 } ]
      - bid:             5
        insns:           2
        hash:            0xA23BB6E610041
  - name:            _Z12sort_batchesP5Orderm
    fid:             11
    hash:            0x97C8F07D64A52B3
    exec:            1
    nblocks:         12
    blocks:
      - bid:             0
        insns:           6
        hash:            0xCE005E3066600000
        exec:            1
        succ:            [ { bid: 9, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           4
        hash:            0xE4EFCEAC53DD0017
        succ:            [ { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           2
        hash:            0xC09555BF63C50028
        succ:            [ { bid: 3, cnt: 25000 } ]
      - bid:             3
        insns:           5
        hash:            0x8A712EB973CE0032
        succ:            [ { bid: 6, cnt: 75000 } ]
      - bid:             5
        insns:           7
        hash:            0x34E11596D6C90048
        succ:            [ { bid: 11, cnt: 27064 }, { bid: 6, cnt: 47843 } ]
      - bid:             6
        insns:           3
        hash:            0xFAC0AEE779350062
        succ:            [ { bid: 5, cnt: 74907 }, { bid: 7, cnt: 47936 } ]
      - bid:             7
        insns:           6
        hash:            0x3934BCC3313B006B
        succ:            [ { bid: 3, cnt: 50000 }, { bid: 8, cnt: 25000 } ]
      - bid:             8
        insns:           3
        hash:            0xB08BCCEF1750080
        succ:            [ { bid: 2, cnt: 24999 }, { bid: 9, cnt: 1 } ]
      - bid:             9
        insns:           1
        hash:            0xD216F5F3AF0089
      - bid:             11
        insns:           2
        hash:            0x8E5F5FC7CDE0090
        succ:            [ { bid: 7, cnt: 27064 } ]
  - name:            _Z15generate_ordersP5Orderm
    fid:             12
    hash:            0x891180A07ACE8240
    exec:            1
    nblocks:         4
    blocks:
      - bid:             0
        insns:           2
        hash:            0xA100C49717410000
        exec:            1
        succ:            [ { bid: 3, cnt: 0 }, { bid: 1, cnt: 1 } ]
      - bid:             1
        insns:           7
        hash:            0x8D73A9D061EC0009
        succ:            [ { bid: 2, cnt: 1 } ]
      - bid:             2
        insns:           39
        hash:            0xBF2514B7AAF00040
        succ:            [ { bid: 2, cnt: 99999 }, { bid: 3, cnt: 1 } ]
      - bid:             3
        insns:           1
        hash:            0x8316F5F3AF00D1
  - name:            _Z12compile_rulePKcR4Rule
    fid:             13
    hash:            0x7250B9E02F55817
    exec:            2
    nblocks:         18
    blocks:
      - bid:             0
        insns:           4
        hash:            0xC7002E0006D80000
        exec:            2
        succ:            [ { bid: 9, cnt: 0 }, { bid: 1, cnt: 2 } ]
      - bid:             1
        insns:           3
        hash:            0x5A5AFB6944A0000B
        succ:            [ { bid: 2, cnt: 2 } ]
      - bid:             2
        insns:           2
        hash:            0x4D059303EE70018
        succ:            [ { bid: 16, cnt: 20 }, { bid: 3, cnt: 22 } ]
      - bid:             3
        insns:           6
        hash:            0xC85A737AD3E80022
        succ:            [ { bid: 6, cnt: 17 }, { bid: 11, cnt: 5 } ]
      - bid:             5
        insns:           4
        hash:            0xC33E2F115BE60038
        succ:            [ { bid: 17, cnt: 1 }, { bid: 6, cnt: 46 } ]
      - bid:             6
        insns:           2
        hash:            0xDD7E7BCB3EE70049
        succ:            [ { bid: 5, cnt: 47 }, { bid: 7, cnt: 16 } ]
      - bid:             7
        insns:           5
        hash:            0x9C5A36AAF069004E
        succ:            [ { bid: 8, cnt: 16 } ]
      - bid:             8
        insns:           4
        hash:            0x1C3FEB8A5BE60064
        succ:            [ { bid: 2, cnt: 40 }, { bid: 9, cnt: 1 } ]
      - bid:             9
        insns:           3
        hash:            0xB2B5D0B23B0071
      - bid:             11
        insns:           5
        hash:            0xC3796C3423FF0080
        succ:            [ { bid: 14, cnt: 0 }, { bid: 12, cnt: 5 } ]
      - bid:             12
        insns:           1
        hash:            0x88377D4694C20091
        succ:            [ { bid: 13, cnt: 5 } ]
      - bid:             13
        insns:           9
        hash:            0xB6FA7070DB460098
        succ:            [ { bid: 13, cnt: 4 }, { bid: 14, cnt: 5 } ]
      - bid:             14
        insns:           5
        hash:            0x9C4CA3B0EF9F00B5
        succ:            [ { bid: 8, cnt: 5 } ]
      - bid:             16
        insns:           2
        hash:            0x9C3EA9307CDE00D0
        succ:            [ { bid: 8, cnt: 20 } ]
      - bid:             17
        insns:           9
        hash:            0x9C3BC1133D00D5
        calls:           [ { off: 0x6, fid: 18, cnt: 1 }, { off: 0x21, fid: 20, cnt: 1 } ]
  - name:            _Z6run_vmRK4RuleRK5Order
    fid:             14
    hash:            0xD3C28EAADD16ADB
    exec:            100000
    nblocks:         22
    blocks:
      - bid:             0
        insns:           6
        hash:            0x5A00BED53CD10000
        exec:            100000
        succ:            [ { bid: 1, cnt: 100000 } ]
      - bid:             1
        insns:           2
        hash:            0x6A2CA8643EE70020
        succ:            [ { bid: 5, cnt: 0 }, { bid: 2, cnt: 2000000 } ]
      - bid:             2
        insns:           4
        hash:            0xB25A0E6D3C480025
        succ:            [ { bid: 4, cnt: 100000 }, { bid: 7, cnt: 200000 }, { bid: 9, cnt: 400000 }, { bid: 11, cnt: 100000 }, { bid: 13, cnt: 100000 }, { bid: 15, cnt: 200000 }, { bid: 17, cnt: 300000 }, { bid: 19, cnt: 100000 }, { bid: 21, cnt: 500000 } ]
      - bid:             4
        insns:           7
        hash:            0xDDC55BA6E02E0038
        succ:            [ { bid: 5, cnt: 100000 } ]
      - bid:             5
        insns:           2
        hash:            0x5A301E55FD370050
        succ:            [ { bid: 1, cnt: 1900000 } ]
      - bid:             7
        insns:           6
        hash:            0xDDC5DE882A8A0060
        succ:            [ { bid: 5, cnt: 200000 } ]
      - bid:             9
        insns:           5
        hash:            0xDDC52DF715450078
        succ:            [ { bid: 5, cnt: 400000 } ]
      - bid:             11
        insns:           4
        hash:            0xDDC5A19F4CF90090
        succ:            [ { bid: 5, cnt: 100000 } ]
      - bid:             13
        insns:           4
        hash:            0xDDC58AD8B3CD00A0
        succ:            [ { bid: 5, cnt: 100000 } ]
      - bid:             15
        insns:           4
        hash:            0xDDC5F627F7E200B0
        succ:            [ { bid: 5, cnt: 200000 } ]
      - bid:             17
        insns:           4
        hash:            0xDDC5DC4EF7E200C0
        succ:            [ { bid: 5, cnt: 300000 } ]
      - bid:             19
        insns:           3
        hash:            0xC518C2149300D0
      - bid:             21
        insns:           4
        hash:            0xDDC50E414BB000E0
        succ:            [ { bid: 5, cnt: 500000 } ]
...

// RUN: rilm check %s

// Each alias doubles the type, up to the limit of what one may expand to.
!t0 = !llvm.struct<(i8, i8)>
!t1 = !llvm.struct<(!t0, !t0)>
!t2 = !llvm.struct<(!t1, !t1)>
!t3 = !llvm.struct<(!t2, !t2)>
!t4 = !llvm.struct<(!t3, !t3)>
!t5 = !llvm.struct<(!t4, !t4)>
!t6 = !llvm.struct<(!t5, !t5)>
!t7 = !llvm.struct<(!t6, !t6)>
!t8 = !llvm.struct<(!t7, !t7)>
!t9 = !llvm.struct<(!t8, !t8)>
!t10 = !llvm.struct<(!t9, !t9)>
!t11 = !llvm.struct<(!t10, !t10)>
!t12 = !llvm.struct<(!t11, !t11)>
!t13 = !llvm.struct<(!t12, !t12)>
!t14 = !llvm.struct<(!t13, !t13)>
!t15 = !llvm.struct<(!t14, !t14)>
!t16 = !llvm.struct<(!t15, !t15)>
!t17 = !llvm.struct<(!t16, !t16)>
!t18 = !llvm.struct<(!t17, !t17)>

llvm.func @f(%s: !llvm.struct<"large", (!t18)>) -> !t17 {
  %0 = llvm.extractvalue %s[0, 1] : !llvm.struct<"large", (!t18)>
  llvm.return %0 : !t17
}

// RUN: rilm check %s

// Each alias doubles the type, which is still judged at once.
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
!t19 = !llvm.struct<(!t18, !t18)>
!t20 = !llvm.struct<(!t19, !t19)>
!t21 = !llvm.struct<(!t20, !t20)>
!t22 = !llvm.struct<(!t21, !t21)>
!t23 = !llvm.struct<(!t22, !t22)>
!t24 = !llvm.struct<(!t23, !t23)>
!t25 = !llvm.struct<(!t24, !t24)>
!t26 = !llvm.struct<(!t25, !t25)>
!t27 = !llvm.struct<(!t26, !t26)>
!t28 = !llvm.struct<(!t27, !t27)>
!t29 = !llvm.struct<(!t28, !t28)>
!t30 = !llvm.struct<(!t29, !t29)>
!t31 = !llvm.struct<(!t30, !t30)>
!t32 = !llvm.struct<(!t31, !t31)>
!t33 = !llvm.struct<(!t32, !t32)>
!t34 = !llvm.struct<(!t33, !t33)>
!t35 = !llvm.struct<(!t34, !t34)>
!t36 = !llvm.struct<(!t35, !t35)>
!t37 = !llvm.struct<(!t36, !t36)>
!t38 = !llvm.struct<(!t37, !t37)>
!t39 = !llvm.struct<(!t38, !t38)>
!t40 = !llvm.struct<(!t39, !t39)>

llvm.func @f(%s: !llvm.struct<"large", (!t40)>) -> !t39 {
  %0 = llvm.extractvalue %s[0, 1] : !llvm.struct<"large", (!t40)>
  llvm.return %0 : !t39
}

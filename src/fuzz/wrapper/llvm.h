/* LLVM's C API, from the library of the wrapped compiler's own version, since bitcode does not
 * cross versions. It is loaded only when a source is compiled. */
#pragma once

#include "base/error.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>

/* clang-format off */
#define LLVM_FUNCTIONS(X) \
    X(AddAttributeAtIndex) X(AddFunction) X(AddGlobal) X(AppendBasicBlockInContext) X(ArrayType) \
    X(BuildBr) X(BuildCall2) X(BuildCondBr) X(BuildInBoundsGEP2) X(BuildIsNotNull) \
    X(BuildRetVoid) X(BuildStore) X(ConstArray) X(ConstInt) X(ConstNull) X(ConstPointerCast) \
    X(ConstStringInContext) X(ConstStructInContext) X(ContextCreate) \
    X(ContextSetDiagnosticHandler) X(CountBasicBlocks) X(CountParamTypes) \
    X(CreateBuilderInContext) X(CreateEnumAttribute) X(CreateMemoryBufferWithMemoryRange) \
    X(DeleteGlobal) X(DisposeBuilder) X(DisposeMemoryBuffer) X(DisposeModule) X(FunctionType) \
    X(GetBasicBlockTerminator) X(GetBufferSize) X(GetBufferStart) X(GetCalledFunctionType) \
    X(GetCalledValue) X(GetDebugLocDirectory) X(GetDebugLocFilename) X(GetDebugLocLine) \
    X(GetEntryBasicBlock) X(GetEnumAttributeAtIndex) X(GetEnumAttributeKindForName) \
    X(GetFirstBasicBlock) X(GetFirstFunction) X(GetFirstInstruction) X(GetFirstUse) \
    X(GetInitializer) X(GetIntTypeWidth) X(GetIntrinsicID) X(GetLinkage) X(GetMDKindIDInContext) \
    X(GetNamedGlobal) X(GetNextBasicBlock) X(GetNextFunction) X(GetNextInstruction) X(GetNextUse) \
    X(GetNumArgOperands) X(GetNumOperands) X(GetNumSuccessors) X(GetOperand) X(GetParamTypes) \
    X(GetPreviousInstruction) X(GetReturnType) X(GetSuccessor) X(GetTypeKind) X(GetUser) \
    X(GetValueName2) X(GlobalGetValueType) X(Int32TypeInContext) X(Int64TypeInContext) \
    X(Int8TypeInContext) X(IsAAllocaInst) X(IsABitCastInst) X(IsABranchInst) X(IsACallInst) \
    X(IsAConstantExpr) X(IsAFunction) X(IsAGlobalAlias) X(IsAInlineAsm) X(IsAInvokeInst) \
    X(IsALandingPadInst) X(IsAPHINode) X(IsAReturnInst) X(IsDeclaration) X(MDNodeInContext) \
    X(ParseBitcodeInContext2) X(PointerType) X(PositionBuilderAtEnd) X(PositionBuilderBefore) \
    X(SetAlignment) X(SetCurrentDebugLocation2) X(SetGlobalConstant) X(SetInitializer) \
    X(SetLinkage) X(SetMetadata) X(SetSection) X(SetTailCall) X(SetVisibility) X(SetVolatile) \
    X(TypeOf) X(VoidTypeInContext) X(WriteBitcodeToMemoryBuffer)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define LLVM_MEMBER(name) __typeof__(LLVM##name) *name;

/* llvm.AddFunction is LLVMAddFunction. */
typedef struct {
    LLVMContextRef context;
    LLVM_FUNCTIONS(LLVM_MEMBER)
} Llvm;

extern Llvm llvm;

static inline bool value_is_call(LLVMValueRef value)
{
    return llvm.IsACallInst(value) || llvm.IsAInvokeInst(value);
}

/* Fills `llvm`. A process can load only one version. */
bool llvm_load_for(const char *compiler, GError **error);
